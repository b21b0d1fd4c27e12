// Runs of the shipped program, and the files that they need.
#pragma once

#include <string>
#include <vector>

#include "bench/tracing/scenes.h"
#include "support/files.h"

namespace nancast::bench {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

struct CommandRun {
    double milliseconds = 0;  ///< From before the process starts until it has ended.
    double cpu_seconds = 0;   ///< Of all its threads.
    double peak_bytes = 0;    ///< Of resident host memory.
    std::string json;

    /// Parts of the JSON that it printed, by JSON pointer.
    double number(const std::string& pointer) const;
    bool flag(const std::string& pointer) const;
    std::string text(const std::string& pointer) const;
};

/// Runs the nancast beside this program with --json, and with its kernel cache and the driver's in
/// `folder`. Fails with its error and its kind of error.
CommandRun run_command(const test::ScratchFolder& folder, const Words& arguments);

/// The run with the median time.
CommandRun median_run(const test::ScratchFolder& folder, const Words& arguments, int repeats);

/// Writes the job's mesh as the binary PLY `folder`/mesh.ply, and gives its path.
std::string write_mesh(const test::ScratchFolder& folder, const Job& job);

/// Writes the job's mesh, and gives the words that name it and its view.
Words view_words(const test::ScratchFolder& folder, const Job& job);

/// A user's kernel with diffuse and specular light and a shadow ray. The first `scene.param(0)`
/// pixels of a 1920-wide image are NaN.
std::string_view lit_kernel();

/// The text of launches.cu.
std::string_view launches_program();

}  // namespace nancast::bench
