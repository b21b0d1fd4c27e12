// From an output that is off, back to the operation at which the error came in.
#pragma once

#include "diagnose/precision/shadowed.h"

namespace nancast {

/// In a comment, it says that the line's rounding errors are meant, as those of a hash are.
constexpr std::string_view chaos_mark = "nancast: chaotic";

struct LostPrecision {
    std::optional<Finding> finding;  ///< Unset if no output moves, or if the error is meant.
    double distance = 0;             ///< How far the worst output moves.
};

/// With a `decision`, the error must move an output by turning one of that suspect's.
LostPrecision find_lost_precision(const Shadowed& shadowed, ErrorBound bound, size_t element,
                                  uint32_t decision);

}  // namespace nancast
