// Building a user's whole program with nvcc.
#pragma once

#include "compile/code.h"
#include "compile/variant.h"

namespace nancast::program {

struct Sources {
    std::vector<Path> files;  ///< .cu, .cpp, .c and the like, as the user named them.
    std::vector<Path> include_folders{};
    std::vector<std::string> defines{};  ///< NAME or NAME=VALUE.
    std::vector<std::string> nvcc_flags{};
};

struct BuiltProgram {
    Path executable;    ///< It stays at least until this process ends.
    std::string notes;  ///< What nvcc printed: its warnings, also when the cache had the program.
};

/// The folders whose headers are not the user's: the toolkit's and the system's.
std::vector<Path> library_folders();

/// Tells the user's files from those under `library_folders`, and reads them from disk. Its name is
/// the first file's.
Source program_source(const Sources& sources);

/// Code for PTX that came out of the program. Its `module` names files as `sources` does.
Code code_of(const Sources& sources, std::string ptx);

/// Goes through the disk cache. The program has PTX with lines, and lines for its host code. Fails
/// with nvcc's errors, or with how to get nvcc.
BuiltProgram build_program(const Sources& sources, const Variant& variant, const std::string& arch);

/// The PTX and the warnings of each file that has device code, with the flags of `build_program`.
std::vector<Code> compile_units(const Sources& sources, const Variant& variant,
                                const std::string& arch);

/// The library to preload into a program: the one that watches the driver, or the stand-in runtime.
/// Fails if it is neither in the build folder nor installed.
Path monitor_library(bool for_gpu);

}  // namespace nancast::program
