// Walks back through a replay's history.
#pragma once

#include <functional>

#include "diagnose/replay/replay.h"

namespace nancast {

using NumberTest = bool (*)(const Number&);

bool is_nan_number(const Number& number);
bool is_inf_number(const Number& number);
bool is_zero_number(const Number& number);

/// `start`, and every event whose value passed `test` and flowed into it by such values alone.
/// The earliest comes first.
std::vector<EventId> carriers(const Replay& replay, EventId start, NumberTest test);

/// The carriers with no such input: where the NaN, Inf or zero was made, or came in.
std::vector<EventId> makers(const Replay& replay, EventId start, NumberTest test);

/// Whether an output was computed from the value, other than through a comparison.
bool reaches_output(const Replay& replay, EventId value);

}  // namespace nancast
