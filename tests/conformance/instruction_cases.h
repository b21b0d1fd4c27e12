// One PTX kernel that applies many instructions to awkward and random operands.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace nancast::test {

constexpr uint32_t operand_sets = 4096;

/// "add.rz.ftz.f32" and so on.
const std::vector<std::string>& probed_instructions();

/// `probe(const uint64_t* operands, uint64_t* results)`, to be run by `operand_sets` threads.
/// It writes one row of results for each instruction.
std::string probe_ptx();

std::vector<uint64_t> probe_operands();

/// The operands that one thread gives to an instruction, in hex.
std::string describe_operands(const std::string& instruction, uint32_t thread);

}  // namespace nancast::test
