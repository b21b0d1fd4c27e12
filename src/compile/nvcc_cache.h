// Runs of nvcc behind the disk cache, for kernels and programs alike.
#pragma once

#include <functional>

#include "compile/cache.h"
#include "compile/source.h"

namespace nancast {

/// Safe from any thread.
class NvccCache {
public:
    /// Fills the output, using the folder for scratch, and returns the files that it read.
    using Step = std::function<std::vector<Path>(const Path&, CompilerOutput&)>;

    /// nvcc runs in `folder`, which may be relative. `owners` tells the user's files from others.
    NvccCache(Source owners, const Path& folder);

    std::string key_of(const std::vector<std::string>& flags, std::string_view input) const;

    /// Gives nothing if a file that nvcc read has changed since.
    std::optional<CompilerOutput> find_current(const std::string& key) const;
    CompilerOutput run_cached(const std::string& key, const Step& step) const;

private:
    std::string state_of(const Path& file) const;

    Source owners_;
    std::string identity_;
    DiskCache cache_;
};

/// Writes the headers that give math calls their names in a line table. Leaves alone those that are
/// there, since a build tool may know their dates. With `hides_place`, line tables and make's rules
/// name `math_wrapper_folder` in place of this one.
void write_math_wrappers(const Path& include_folder, bool hides_place);

/// The files in a Makefile rule that nvcc wrote for -MD.
std::vector<Path> prerequisites_of(std::string_view rule);

}  // namespace nancast
