// The compiler's outputs, kept on disk and shared between processes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "cuda/nvrtc.h"

namespace nancast {

/// What is asked of a user's PTX before it runs. It is kept, so that a cached cubin needs no parse.
struct Outline {
    std::map<std::string, int> first_bytes;  ///< Of each initialised scalar variable, by its name.
    std::map<std::string, bool>
        variables;  ///< Global and constant: whether each has an initialiser.
    std::vector<std::string> extern_functions;
    /// For each thread: all the locals and 4 KB of calls, or 0 if there is no call. The driver sees
    /// to that only if ptxas can add up the frames, which recursion and function pointers prevent.
    size_t stack_bytes = 0;
};

struct CompilerOutput : cuda::NvrtcOutput {
    std::string folder{};  ///< The compiler's working folder, which its line tables have.
    Outline outline{};
    /// The files that nvcc read, each with a digest. The key can't cover them, since only a run
    /// tells which they are, so whoever finds the entry checks them.
    std::map<std::string, std::string> dependencies{};
};

/// Never fails: a damaged entry is a miss, and a folder that can't be written keeps nothing.
class DiskCache {
public:
    /// NANCAST_CACHE_DIR, else nancast/ in the user's cache folder; empty if there is neither.
    static Path usual_folder();

    /// What the build compiled ahead, and installed with the program. It is only read.
    static Path shipped_folder() { return own_library_folder() / "compiled"; }

    explicit DiskCache(Path folder = usual_folder(), uint64_t capacity = 256 << 20)
        : folder_(std::move(folder)), capacity_(capacity) {}

    std::optional<CompilerOutput> find(const std::string& key) const;

    /// Keeps only what compiled. Makes room by removing the entries that have gone unused longest.
    void store(const std::string& key, const CompilerOutput& output) const;

private:
    Path path_of(const std::string& key) const;
    void make_room() const;

    Path folder_;
    uint64_t capacity_;
};

/// A hash of the parts, which together must decide the output.
std::string cache_key(std::initializer_list<std::string_view> parts);

/// A hash of the input and the compiler. `from_disk` must stand for all that the input includes.
std::string cache_key(const cuda::NvrtcInput& input, std::string_view from_disk);

}  // namespace nancast
