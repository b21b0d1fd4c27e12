// The GPU's answers, kept as digests in answers/, so that a machine without one can check them.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace nancast::test {

/// Digests, by the name of a case.
using Answers = std::map<std::string, std::string>;

std::string digest(std::span<const uint64_t> values);

Answers recorded_answers(const std::string& file);

/// Writes the file into the folder that NANCAST_RECORD_ANSWERS names, if it names one.
void record_answers(const std::string& file, const Answers& answers);

}  // namespace nancast::test
