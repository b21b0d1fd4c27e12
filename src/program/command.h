// A program that its own build makes, before the run or during it.
#pragma once

#include <set>

#include "program/build.h"
#include "program/capture/capture.h"

namespace nancast::program {

class CommandBuilds {
public:
    CommandBuilds(const Variant& variant, const std::string& arch, bool on_gpu,
                  const Path& journal_folder);

    const BuildSettings& settings() const { return settings_; }
    /// NAME=VALUE. It sends the builds that heed it into nancast's own folder.
    std::vector<std::string> environment() const;

    /// Whether the command compiled that kernel, and so gave it the variant's flags.
    bool has_compiled(const SavedCapture& capture) const;
    /// The calls of nvcc that made it.
    std::vector<NvccCall> calls_for(const SavedCapture& capture) const;
    /// Its units under another variant. Fails with the reason if they can't be had.
    std::vector<Code> units(const Variant& variant, const SavedCapture& capture,
                            const ProgramFiles& files) const;

private:
    std::set<Path> compilations_of(const SavedCapture& capture) const;

    Variant variant_;
    Path journal_folder_;
    BuildSettings settings_;
    mutable std::optional<std::multimap<std::string, Path>>
        compilations_;  ///< By `essence_of` their PTX.
};

}  // namespace nancast::program
