// Building a user's whole program with nvcc.
#pragma once

#include "compile/code.h"
#include "compile/variant.h"
#include "program/capture/compilation.h"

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

/// These files, in this process's working folder, on this machine.
ProgramFiles program_files(std::vector<Path> files);

/// The user's headers that the files include. What can't be read is left out.
std::vector<Path> headers_of(const Sources& sources);

/// Tells the user's files from the libraries', and gives their text. Its name is the first file's.
Source program_source(ProgramFiles files);

/// Code for PTX that came out of the program. Its `module` names files as `files` does.
Code code_of(const ProgramFiles& files, std::string ptx);

/// Goes through the disk cache. The program has PTX with lines, and lines for its host code. Fails
/// with nvcc's errors, or with how to get nvcc.
BuiltProgram build_program(const Sources& sources, const Variant& variant, const std::string& arch);

/// The -G build that is consulted for a program of that variant.
inline Variant under_debug(Variant variant) {
    variant.debug = variant.fmad = true;
    return variant;
}

/// The PTX and the warnings of each file that has device code, with the flags of `build_program`.
std::vector<Code> compile_units(const Sources& sources, const Variant& variant,
                                const std::string& arch);

/// The same for a call that a user's command made.
std::vector<Code> compile_units(const NvccCall& call, const Variant& variant,
                                const ProgramFiles& files);

/// A library that goes into a program: "driver", "runtime" or "toolchain". Fails if it is neither
/// in the build folder nor installed.
Path preloaded_library(std::string_view name);

}  // namespace nancast::program
