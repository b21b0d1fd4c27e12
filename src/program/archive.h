// The container of a .nancap file: a manifest and data, compressed. docs/captures.md has the
// layout.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

struct ZSTD_DCtx_s;

namespace nancast::program {

constexpr uint32_t capture_format_version = 1;

/// Fails if they are more than a reader would take.
std::string pack_archive(std::string_view manifest, std::span<const std::string_view> data);

/// Its errors are one line, and don't name the file.
class ArchiveReader {
public:
    /// Checks all of the bytes, which must outlive it, before it unpacks the manifest.
    explicit ArchiveReader(std::string_view bytes);

    /// The next so many bytes of the data.
    std::string read(uint64_t size);
    uint64_t data_left() const { return left_; }

    std::string manifest;

private:
    std::string_view packed_;
    uint64_t left_ = 0;
    std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
};

}  // namespace nancast::program
