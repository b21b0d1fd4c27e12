// Rays that went wrong with no NaN: one that hit the face it left, and one that fell through a
// face.
#pragma once

#include "diagnose/replay/replayer.h"

namespace nancast {

/// The ElementJudge for the ray caster's alarms. The replayer is of the shadowed build.
std::optional<Finding> judge_ray_alarm(Replayer& replayer, size_t element);

}  // namespace nancast
