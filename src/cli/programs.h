// What the commands share when their subject is a user's whole program.
#pragma once

#include "cli/command.h"
#include "programdebug/report.h"

namespace nancast {

constexpr CommandOption nvcc_flag_option{"nvcc-flag", 0, "FLAG",
                                         "One more flag for the build, such as -rdc=true"};
constexpr CommandOption only_option{"only", 0, "GLOB", "Watch only the kernels whose names fit"};

/// Those two, the options that choose a launch and its picture, and then `more`.
std::vector<CommandOption> options_for_programs(const std::vector<CommandOption>& more = {});

/// Decides whether the subject is a program. If it is none, leaves at most a mesh in `operands`. A
/// source with a `shade` or an `intersect` and no `main` becomes the request's kernel.
void sort_operands(Invocation& call, std::vector<std::string>& operands,
                   const std::vector<std::string>& after_dashes);

program::Program::Form form_of(const Invocation& call);

/// Fails on an option that only the ray caster has. An example's source is written to a file.
program::Program requested_program(const Invocation& call);
program::PictureRequest requested_picture(const Invocation& call);

/// Builds it, if that is for nancast to do.
void print_build_warnings(const program::Program& program);

/// Runs it, and prints nvcc's warnings first.
program::DebuggedProgram debug_program(const Invocation& call);

/// Does what `--capture` asks, and gives a line that says so; empty without that option.
std::string save_capture(const Invocation& call, program::DebuggedProgram& debugged,
                         uint64_t launch);

/// 130 after Ctrl-C. With `--fail-on`, 1 for a listed kind, a kernel that stopped or a program that
/// failed.
int program_status(const Invocation& call, const program::DebuggedProgram& debugged);

/// "nancast COMMAND tracer.cu ... -- ARGUMENTS", for the same program under that variant.
std::string program_command_line(std::string_view command, const Invocation& call,
                                 const Variant& variant);

/// "device", "variant" and "program".
Json program_json(const program::DebuggedProgram& debugged);

}  // namespace nancast
