#include <fmt/core.h>

#include <algorithm>

#include "answers.h"
#include "instruction_cases.h"
#include "on_gpu.h"
#include "ptx/semantics/numbers.h"

namespace nancast::test {
namespace {

/// Which of two double NaNs survives depends on the order that ptxas gives the operands, so those
/// count as one, as do halves made from them. A float NaN's bits must match.
uint64_t without_payload(ptx::Type type, uint64_t bits) {
    if (type == ptx::Type::f64 && std::isnan(ptx::from_bits<double>(bits))) return ~0ULL;
    return type == ptx::Type::f16 && (bits & 0x7FFF) > 0x7C00 ? ~0ULL : bits;
}

template <class Probe>
std::vector<std::vector<uint64_t>> results_by_instruction(Probe probe) {
    const std::vector<uint64_t> all = probe(probe_ptx(), probe_operands(), operand_sets,
                                            probed_instructions().size() * operand_sets);
    std::vector<std::vector<uint64_t>> rows;
    for (const std::string& instruction : probed_instructions()) {
        const ptx::Type type = ptx::Opcode(instruction).type;
        const std::span row = std::span(all).subspan(rows.size() * operand_sets, operand_sets);
        for (uint64_t& bits : rows.emplace_back(row.begin(), row.end()))
            bits = without_payload(type, bits);
    }
    return rows;
}

TEST(Instructions, GiveTheRecordedBits) {
    Answers recorded = recorded_answers("instructions.txt");
    const auto emulated = results_by_instruction(probe_emulator);
    ASSERT_EQ(recorded.size(), emulated.size());
    for (size_t i = 0; i < emulated.size(); ++i) {
        EXPECT_EQ(digest(emulated[i]), recorded[probed_instructions()[i]])
            << probed_instructions()[i];
    }
}

TEST_F(AgainstGpu, Instructions) {
    const auto real = results_by_instruction(probe_gpu);
    const auto emulated = results_by_instruction(probe_emulator);
    Answers answers;
    for (size_t i = 0; i < real.size(); ++i) {
        const std::string& instruction = probed_instructions()[i];
        answers[instruction] = digest(real[i]);
        const auto [wanted, got] = std::ranges::mismatch(real[i], emulated[i]);
        if (wanted == real[i].end()) continue;
        const auto thread = static_cast<uint32_t>(wanted - real[i].begin());
        ADD_FAILURE() << fmt::format("{}{} is {:x}, not {:x}", instruction,
                                     describe_operands(instruction, thread), *wanted, *got);
    }
    record_answers("instructions.txt", answers);
}

/// Each thread hashes its results for 64 inputs in a row, from the operand's bits onward.
constexpr const char* sweep_ptx = R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry probe(.param .u64 operands, .param .u64 results) {{
    .reg .b32 thread, x, y, end;
    .reg .b64 place, hash, wide;
    .reg .pred more;
    mov.u32 thread, %ctaid.x; mov.u32 x, %tid.x; mad.lo.u32 thread, thread, 128, x;
    ld.param.u64 place, [operands]; ld.global.u32 x, [place];
    mad.lo.u32 x, thread, 64, x; add.u32 end, x, 64; mov.b64 hash, 0;
next:
    {}.approx.ftz.f32 y, x;
    cvt.u64.u32 wide, y; mad.lo.u64 hash, hash, 1000003, wide;
    add.u32 x, x, 1; setp.ne.u32 more, x, end; @more bra next;
    ld.param.u64 place, [results]; mad.wide.u32 place, thread, 8, place; st.global.u64 [place], hash;
}})";

TEST_F(AgainstGpu, SpecialFunctionsOfEveryFloatFromAHalfToFour) {
    constexpr uint32_t threads = (3 << 23) / 64;
    const std::vector<uint64_t> first{ptx::bits_of(0.5F)};
    for (const char* function : {"rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos"}) {
        const std::string ptx = fmt::format(sweep_ptx, function);
        EXPECT_TRUE(probe_gpu(ptx, first, threads, threads) ==
                    probe_emulator(ptx, first, threads, threads))
            << function;
    }
}

}  // namespace
}  // namespace nancast::test
