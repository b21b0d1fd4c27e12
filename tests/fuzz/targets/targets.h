#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nancast::test {

struct FuzzTarget {
    std::string name;
    /// Throws an `Error` on input that it refuses. Any other exception is a finding.
    void (*run)(std::string_view input);
    /// Input that `run` accepts.
    std::vector<std::string> (*seeds)();
};

std::vector<FuzzTarget> mesh_fuzz_targets();
std::vector<FuzzTarget> image_fuzz_targets();
std::vector<FuzzTarget> ptx_fuzz_targets();
std::vector<FuzzTarget> suite_fuzz_targets();
std::vector<FuzzTarget> program_fuzz_targets();

std::vector<FuzzTarget> fuzz_targets();

/// False if the target refused the input, with a message of one line.
bool accepts(const FuzzTarget& target, std::string_view input);

/// Reports a finding, unless `holds`.
void check_property(bool holds, const std::string& property);

}  // namespace nancast::test
