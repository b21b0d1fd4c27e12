#pragma once

#include <nlohmann/json.hpp>

#include "raycast/frame.h"

namespace nancast {

/// The value of a command's "pixels" key.
inline nlohmann::ordered_json counts_json(const PixelCounts& counts) {
    return {{"hit", counts.hit},
            {"nan", counts.nan},
            {"inf", counts.inf},
            {"hidden", counts.hidden},
            {"uninitialised", counts.uninitialised}};
}

}  // namespace nancast
