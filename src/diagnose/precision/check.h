#pragma once

#include "diagnose/watch.h"
#include "diagnose/watch/attribution.h"

namespace nancast {

/// Runs the shadow, and adds the findings that `is_of_precision` to the groups' verdicts. Gives the
/// survey its errors and notes.
void attribute_lost_precision(Replayer& replayer, Attribution& attribution,
                              const WatchOptions& options, std::vector<ElementGroup>& groups,
                              Survey& survey);

}  // namespace nancast
