// What commands and suites share when their subject is a user's whole program.
#pragma once

#include "program/picture.h"
#include "program/run.h"
#include "raycast/request/options.h"

namespace nancast {

/// What is said of a program beside the `Request`, as it was written. An empty text is not set.
struct ProgramRequest {
    std::vector<Path> files{};
    std::vector<std::string> arguments{};
    std::vector<std::string> nvcc_flags{};
    std::string only{}, launch{}, buffer{}, format{};
};

/// Whether a program has a use for it.
bool fits_programs(const RequestOption& option);

/// Sets the program's device and architecture. Returns a note if a GPU is passed over.
std::vector<std::string> choose_device(const Request& request, program::Program& program);

uint64_t parse_launch(std::string_view text);

/// "KERNEL:ARG".
program::PictureRequest parse_buffer(std::string_view text);

/// What follows "nancast COMMAND", quoted for a shell.
std::string program_words(const Request& request, const ProgramRequest& program);

}  // namespace nancast
