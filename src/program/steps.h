// The runs of nvcc that make a program, each behind the disk cache.
#pragma once

#include <functional>

#include "program/flags.h"

namespace nancast::program {

/// In each output, `cubin` is the file that the step made. Safe from any thread.
class BuildSteps {
public:
    /// Where line tables say that the math wrappers are. It is on no disk.
    static constexpr const char* wrapper_folder = "/nancast/compat";

    /// Leaves alone those that are there, since a build tool may know their dates. With
    /// `hides_place`, line tables and make's rules name `wrapper_folder` in place of this one.
    static void write_wrappers(const Path& include_folder, bool hides_place);

    explicit BuildSteps(NvccPlan plan);

    /// The PTX for Stage::ptx, else an object file.
    CompilerOutput compile(const Path& unit, Stage stage) const;

    /// The executable.
    CompilerOutput link(const std::vector<CompilerOutput>& objects) const;

private:
    /// Fills the output, using the folder for scratch, and returns the files that it read.
    using Step = std::function<std::vector<Path>(const Path&, CompilerOutput&)>;

    std::string key_of(const std::vector<std::string>& flags, std::string_view input) const;
    std::optional<CompilerOutput> find_current(const std::string& key) const;
    CompilerOutput run_cached(const std::string& key, const Step& step) const;
    std::string state_of(const Path& file) const;

    NvccPlan plan_;
    Source owners_;
    std::string identity_;
    DiskCache cache_;
};

}  // namespace nancast::program
