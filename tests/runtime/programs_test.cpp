// Runs the programs of programs/ on the stand-in runtime, and on a GPU with the real one.
#include <gtest/gtest.h>

#include <set>

#include "base/text.h"
#include "program/capture/journal.h"
#include "support/files.h"
#include "support/process.h"

namespace nancast::test {
namespace {

constexpr int case_cannot_run = 77;

std::string stand_in_runtime() {
    return nancast_program().parent_path() / "lib/nancast/libnancast-runtime.so";
}

/// `variables` are NAME=VALUE. With none, the program runs on the real runtime.
Outcome run_runtime_case(const std::string& program, const std::string& name,
                         std::vector<std::string> variables = {"LD_PRELOAD=" +
                                                               stand_in_runtime()}) {
    variables.insert(variables.begin(), "env");
    variables.insert(variables.end(),
                     {nancast_program().parent_path() / ("runtime-" + program), name});
    return run_program(variables);
}

struct RuntimeCase {
    std::string program, name;
    std::string out{};  ///< What it prints before "passed".
    std::string err{};  ///< A part of its standard error, which is otherwise empty.
};

const RuntimeCase runtime_cases[] = {
    {"calls", "allocations"},
    {"calls", "linear_copies"},
    {"calls", "pitched_copies"},
    {"calls", "symbols"},
    {"calls", "launches"},
    {"calls", "device_queries"},
    {"calls", "streams"},
    {"calls", "four_threads"},
    {"calls", "forking"},
    {"calls", "textures"},
    {"calls", "printing", "host 1\nkernel 1 0.5\nhost 2\nkernel 2 0.5\nhost 3\n"},
    {"calls", "illegal_address"},
    {"calls", "misaligned_address"},
    {"calls", "trap"},
    {"calls", "assertion", "",
     ": void insist(int): block: [1,0,0], thread: [3,0,0] "
     "Assertion `blockIdx.x + threadIdx.x < allowed` failed.\n"},
    {"libraries", "random_numbers"},
    {"libraries", "cub_scan"},
    {"libraries", "thrust_sort_and_reduce"},
    {"linked", "virtual_calls"},
    {"linked", "heap_limit"},
};

class EitherRuntime : public testing::TestWithParam<RuntimeCase> {
protected:
    static void expect_pass(const Outcome& outcome) {
        const RuntimeCase& wanted = GetParam();
        EXPECT_EQ(outcome.status, 0);
        EXPECT_EQ(outcome.out, wanted.out + "passed\n");
        EXPECT_CONTAINS(outcome.err, wanted.err);
        EXPECT_EQ(outcome.err.empty(), wanted.err.empty()) << outcome.err;
    }
};

TEST_P(EitherRuntime, StandIn) {
    const Outcome outcome = run_runtime_case(GetParam().program, GetParam().name);
    if (outcome.out == "the toolkit has no cuRAND\n") GTEST_SKIP() << outcome.out;
    expect_pass(outcome);
}

TEST_P(EitherRuntime, StandInWithTheMonitor) {
    const ScratchFolder journal;
    program::MonitorSettings().write(journal.path());
    const Outcome outcome =
        run_runtime_case(GetParam().program, GetParam().name,
                         {"LD_PRELOAD=" + stand_in_runtime(),
                          std::string(program::journal_variable) + "=" + journal.path().string()});
    if (outcome.out == "the toolkit has no cuRAND\n") GTEST_SKIP() << outcome.out;
    expect_pass(outcome);
}

TEST_P(EitherRuntime, Gpu) {
    const Outcome outcome = run_runtime_case(GetParam().program, GetParam().name, {});
    if (outcome.status == case_cannot_run) GTEST_SKIP() << outcome.out;
    expect_pass(outcome);
}

INSTANTIATE_TEST_SUITE_P(Runs, EitherRuntime, testing::ValuesIn(runtime_cases),
                         [](const auto& info) { return info.param.name; });

TEST(StandInRuntime, GivesFreshMemoryAndSeesAnOverrunOfOneWord) {
    EXPECT_EQ(run_runtime_case("calls", "fresh_memory").out, "passed\n");
    EXPECT_EQ(run_runtime_case("calls", "small_overrun").out, "passed\n");
}

TEST(StandInRuntime, NamesOnceACallThatItLacks) {
    const Outcome outcome = run_runtime_case("calls", "missing_call");
    EXPECT_EQ(outcome.out, "passed\n");
    EXPECT_EQ(outcome.err, "nancast: it called cudaGraphCreate, which needs a GPU\n");
}

TEST(StandInRuntime, NamesAnInstructionThatTheEmulatorLacks) {
    const Outcome outcome = run_runtime_case("calls", "missing_instruction");
    EXPECT_EQ(outcome.out, "passed\n");
    EXPECT_CONTAINS(outcome.err, "its kernel read_counter can't run without a GPU");
    EXPECT_CONTAINS(outcome.err, "%pm0");
}

std::set<std::string> exported_names(const std::string& library) {
    const Outcome listed = run_program({"nm", "-D", "--defined-only", "--format=posix", library});
    std::set<std::string> names;
    for (const std::string_view line : split(trim(listed.out), '\n'))
        names.emplace(line.substr(0, line.find_first_of("@ ")));
    return names;
}

TEST(StandInRuntime, ExportsEveryFunctionOfTheRealOneAndNothingOfItsOwn) {
    const std::set<std::string> ours = exported_names(stand_in_runtime());
    const std::set<std::string> drivers{"cuInit", "cuGetProcAddress_v2"};
    for (const std::string& name : ours)
        EXPECT_TRUE(name.starts_with("cuda") || name.starts_with("__cuda") ||
                    drivers.contains(name))
            << name;
    const std::set<std::string> real = exported_names(NANCAST_REAL_RUNTIME);
    EXPECT_GT(real.size(), 300U);
    for (const std::string& name : real)
        EXPECT_TRUE(ours.contains(name) || name.starts_with("libcudart")) << name;
}

}  // namespace
}  // namespace nancast::test
