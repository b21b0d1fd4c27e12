#pragma once

#include <span>

#include "base/file.h"

namespace nancast {

/// A whole file, mapped into memory and shared with other processes.
class MappedFile {
public:
    /// To be read.
    explicit MappedFile(const Path& path);
    /// To be written too. A file that is missing or shorter is filled up with zeros.
    MappedFile(const Path& path, size_t size);
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile();

    std::span<std::byte> bytes() const { return bytes_; }
    int descriptor() const { return descriptor_; }

private:
    void map(const Path& path, size_t size, int protection);

    int descriptor_;
    std::span<std::byte> bytes_;
};

}  // namespace nancast
