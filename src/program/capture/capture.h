// One launch of a program, with all that it takes to run it again.
#pragma once

#include <fstream>
#include <memory>

#include "base/mapped_file.h"
#include "ptx/bind.h"
#include "ptx/emulator.h"
#include "ptx/watch/passes.h"

namespace nancast::program {

/// Bytes in a capture's data file.
struct Blob {
    /// A multiple of the page size of any machine.
    static constexpr uint64_t alignment = 1 << 16;

    uint64_t offset = 0;  ///< A multiple of `alignment`.
    uint64_t size = 0;
};

struct CapturedMemory {
    uint64_t address = 0;
    std::string variable{};  ///< Its name in the PTX; empty for an allocation.
    uint32_t site = 0;       ///< Where the host allocated it, as a stamp; 0 if it did not.
    bool is_heap = false, is_host_visible = false;
    Blob before{}, stamps_before{};
    Blob after{}, stamps_after{};  ///< The same as those before, until the launch has finished.
    bool is_freed = false;  ///< An argument still points to it. It is empty, and `site` freed it.

    bool is_written() const { return stamps_after.offset != stamps_before.offset; }
};

struct CapturedConstant {
    std::string name;
    Blob bytes;
    uint32_t stamp;
};

/// A thread for which the watch recorded something.
struct FlaggedThread {
    uint32_t number;
    ptx::Record record;
};

struct Capture {
    enum class End { unknown, finished, faulted, never_ran };

    uint64_t launch = 0;
    std::string kernel;  ///< Mangled.
    /// In the journal. Static kernels of several files may share a name, and then differ in this.
    std::string key;
    ptx::Dim3 grid, block;
    uint32_t dynamic_shared_bytes = 0;
    std::vector<std::vector<uint8_t>> arguments;

    std::vector<std::string> unit_files;  ///< Of the PTX, beside the capture.
    ptx::Bindings bindings;
    std::vector<CapturedConstant> constants;
    std::vector<CapturedMemory> memory;
    std::vector<ptx::Texture> textures;

    uint64_t stamp_series = 0;  ///< Threads' stamps mean the same in captures that share this.
    uint32_t first_stamp = 0;   ///< Of its own threads.
    Blob flagged;               ///< FlaggedThread, by rising number.
    std::vector<uint64_t> stopped_blocks;  ///< Where the watched copy is known to have faulted.
    End end = End::unknown;

    uint64_t thread_count() const { return volume(grid) * volume(block); }
    /// The number of its thread that has this stamp, if one has.
    std::optional<uint32_t> thread_with(uint32_t stamp) const;
};

/// Writes a capture's two files. It can be read after each `commit`, whatever happens later.
class CaptureWriter {
public:
    CaptureWriter(const Path& folder, uint64_t launch);

    Blob add(std::span<const std::byte> bytes);
    void commit();
    uint64_t size() const { return size_; }

    Capture capture;

private:
    Path path_;
    std::ofstream data_;
    uint64_t size_ = 0, end_ = 0;
};

/// A capture that was read back.
class SavedCapture : public Capture {
public:
    SavedCapture(const Path& folder, uint64_t launch);

    template <class T = std::byte>
    std::span<const T> view(Blob blob) const {
        return {reinterpret_cast<const T*>(data.bytes().data() + blob.offset),
                blob.size / sizeof(T)};
    }
    /// Null if the address lies in none.
    const CapturedMemory* memory_at(uint64_t address) const;
    /// Of the word at that address, as the launch began.
    uint32_t stamp_before(uint64_t address) const;

    const Path folder;
    const MappedFile data;
};

}  // namespace nancast::program
