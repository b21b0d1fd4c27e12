#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/tracing/scenes.h"

namespace nancast::bench {

struct Options {
    std::vector<SceneRecipe> scenes;  ///< Of the gpu and cpu sections.
    SceneRecipe subject;              ///< Of the others: the bunny, or the user's own mesh.
    std::vector<std::string> sections;
    std::optional<int> repeats;
    bool peers = true;
    bool json = false;
};

/// Prints the help and gives nothing, if that was asked for.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace nancast::bench
