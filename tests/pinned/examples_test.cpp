// What `explain --json` and `compare --json` print for each example, held to the files in
// answers/. To accept a change, run these tests with NANCAST_TEST_UPDATE=1.
#include <gtest/gtest.h>

#include <set>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "support/files.h"
#include "support/process.h"

namespace nancast::test {
namespace {

using OrderedJson = nlohmann::ordered_json;
using Words = std::vector<std::string>;

/// Another compiler makes other code, and so other operands.
constexpr std::string_view pinned_nvrtc = "13.0,";

struct PinnedExample {
    std::string name, variant;
};

std::vector<PinnedExample> pinned_examples() {
    const PinnedExample faults[] = {
        {"unwritten-cross", "default"},
        {"schrodinger", "default"},
        {"fused-root", "default"},
        {"false-normal", "strict"},
        {"negative-power", "fast-math"},
        {"cosine-over-one", "default"},
        {"flushed-normal", "default,ftz=on"},
        {"missing-return", "default"},
        {"zero-normal", "default"},
        {"sliver", "default"},
        {"crack", "default"},
        {"epsilon", "default"},
        {"nan-hit", "default"},
        {"far-sphere", "default"},
        {"acne", "default"},
    };
    std::vector<PinnedExample> all;
    for (const PinnedExample& fault : faults) {
        all.insert(all.end(), {fault, {fault.name + "-fixed", fault.variant}});
    }
    return all;
}

OrderedJson without_times(OrderedJson json) {
    if (json.is_object()) json.erase("time_ms");
    if (!json.is_structured()) return json;
    for (OrderedJson& member : json) member = without_times(std::move(member));
    return json;
}

class Pinned : public testing::TestWithParam<std::tuple<const char*, PinnedExample>> {
protected:
    void SetUp() override {
        const Outcome outcome = run_nancast(arguments({"render", "-o", folder_ / "out.png"}));
        if (outcome.status == 3) GTEST_SKIP() << outcome.err;
        static const OrderedJson machine =
            OrderedJson::parse(run_nancast({"doctor", "--json"}).out);
        const std::string nvrtc = machine["nvrtc"]["detail"], gpu = machine["gpu"]["detail"];
        if (!nvrtc.starts_with(pinned_nvrtc)) GTEST_SKIP() << "pinned with another NVRTC";
        if (device() == "gpu" && !gpu.ends_with("sm_90")) GTEST_SKIP() << "pinned on sm_90";
    }

    static std::string device() { return std::get<0>(GetParam()); }
    static const PinnedExample& example() { return std::get<1>(GetParam()); }

    static Words arguments(Words words) {
        words.insert(words.end(), {"--example", example().name, "--variant", example().variant,
                                   "--size", "32x24", "--device", device(), "--json"});
        return words;
    }

    /// `name` is that of the folder of answers.
    static OrderedJson expect_pinned(const std::string& name, const Words& words) {
        const Outcome outcome = run_nancast(arguments(words));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        OrderedJson actual = without_times(OrderedJson::parse(outcome.out));
        const Path file =
            source_path("tests/pinned/answers") / device() / name / (example().name + ".json");
        if (std::getenv("NANCAST_TEST_UPDATE") != nullptr) {
            make_folder(file.parent_path());
            write_file(file, actual.dump() + "\n");
        }
        const OrderedJson expected = OrderedJson::parse(read_file(file));
        EXPECT_TRUE(actual == expected) << file << "\n"
                                        << OrderedJson::diff(expected, actual).dump(1);
        return actual;
    }

private:
    ScratchFolder folder_;
};

TEST_P(Pinned, Explain) {
    const OrderedJson findings = expect_pinned("explain", {"explain"})["findings"];
    if (findings.empty()) return;
    const OrderedJson& pixel = findings[0]["example"];
    expect_pinned("pixel", {"explain", "--pixel", pixel[0].dump() + "," + pixel[1].dump(),
                            "--against", "debug"});
}

TEST_P(Pinned, Compare) {
    // Each comparison compiles some twenty variants.
    const std::set<std::string> sample{"fused-root", "crack"};
    if (!sample.contains(example().name) && !is_thorough()) {
        GTEST_SKIP() << "NANCAST_TEST_THOROUGH is not set";
    }
    expect_pinned("compare", {"compare"});
}

INSTANTIATE_TEST_SUITE_P(On, Pinned,
                         testing::Combine(testing::Values("gpu", "emulator"),
                                          testing::ValuesIn(pinned_examples())),
                         [](const auto& info) {
                             std::string name = std::get<1>(info.param).name;
                             std::ranges::replace(name, '-', '_');
                             return name + "_" + std::get<0>(info.param);
                         });

TEST(PinnedExamples, AreAllThatTheProgramHas) {
    Words pinned, listed;
    for (const PinnedExample& example : pinned_examples()) pinned.push_back(example.name);
    const OrderedJson json = OrderedJson::parse(run_nancast({"examples", "--json"}).out);
    for (const OrderedJson& example : json["examples"]) listed.push_back(example["name"]);
    EXPECT_EQ(pinned, listed);
}

}  // namespace
}  // namespace nancast::test
