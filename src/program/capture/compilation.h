// What the compilers that a user's command runs are told, and what they leave for nancast.
#pragma once

#include <optional>
#include <vector>

#include "base/file.h"

namespace nancast::program {

struct BuildSettings {
    static constexpr const char* wrapper_folder_name = "nancast-wrappers";

    Path folder{};  ///< nancast's own, which outlasts the run. Empty if the program is no command.
    std::string arch{};
    std::vector<std::string> flags{};  ///< The variant's, as nvcc and NVRTC both spell them.
    bool shares_runtime = false;       ///< The stand-in can replace only a shared CUDA runtime.

    /// Where each cubin that was compiled at run time has its PTX beside it.
    Path jit_folder() const { return folder / "jit"; }
    /// Has the math wrappers, which give each call of a math function a line of its own.
    Path wrapper_folder() const { return folder / wrapper_folder_name; }
};

/// A compilation is a folder in one of this name, below the build folder or the journal's. It has
/// the PTX that came of it, and an `NvccCall` or NVRTC's PTX under -G.
constexpr const char* compilations_name = "compilations";
constexpr const char* debug_ptx_name = "debug";

/// The math wrappers must be told of --use_fast_math.
constexpr const char* fast_intrinsics_flag = "-DNANCAST_FAST_INTRINSICS";

struct NvccCall {
    Path folder;  ///< Its working folder.
    std::vector<std::string> arguments;
    std::string arch;  ///< That of the PTX which it was told to add.

    void write(const Path& compilation) const;
    static std::optional<NvccCall> read(const Path& compilation);
};

/// The PTX that lies beside a copy of the cubin, in or below the folder; none if there is no copy.
std::vector<std::string> ptx_beside_cubin(std::string_view cubin, const Path& folder);

/// Whether nvcc's arguments have one of these options, given without their dashes.
bool has_option(std::span<const std::string> arguments,
                std::initializer_list<std::string_view> names);

/// Remembers a file as it is, or that it is missing, unless that was done before.
void keep_for_undo(const Path& journal_folder, const Path& file);
/// Puts all such files back, with their dates.
void undo_builds(const Path& journal_folder);

}  // namespace nancast::program
