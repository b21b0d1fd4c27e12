#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>

namespace nancast {

/// How many elements are of each kind. One with both a NaN and an Inf counts as `nan`.
struct Counts {
    uint64_t hit = 0;  ///< Pixels that show something.
    uint64_t nan = 0;
    uint64_t inf = 0;
    uint64_t hidden = 0;
    uint64_t uninitialised = 0;

    uint64_t troubled() const { return nan + inf + hidden + uninitialised; }
    bool operator==(const Counts&) const = default;
};

void to_json(nlohmann::ordered_json& json, const Counts& counts);

}  // namespace nancast
