#include <gtest/gtest.h>

#include <random>

#include "base/text.h"
#include "fuzz/targets/targets.h"
#include "support/files.h"

namespace nancast::test {
namespace {

std::string mutated(std::string bytes, std::mt19937& random) {
    const size_t at = random() % bytes.size();
    const size_t length = random() % 8 + 1;
    switch (random() % 5) {
        case 0:
            return bytes.substr(0, at);
        case 1:
            return bytes.erase(at, length);
        case 2:
            return bytes.insert(at, bytes.substr(random() % bytes.size(), length));
        case 3:
            return bytes.replace(at, 1, 1, static_cast<char>('0' + random() % 10));
        default:
            return bytes.replace(at, 1, 1, static_cast<char>(random()));
    }
}

class Fuzz : public testing::TestWithParam<FuzzTarget> {};

TEST_P(Fuzz, DamagedSeedsAreReadSoundlyOrRefused) {
    std::mt19937 random(1);
    int refused = 0;
    for (const std::string& seed : GetParam().seeds()) {
        EXPECT_NO_THROW(GetParam().run(seed)) << quoted_excerpt(seed);
        for (int i = 0; i < 400; ++i) {
            const std::string input = mutated(seed, random);
            ASSERT_NO_THROW(refused += accepts(GetParam(), input) ? 0 : 1)
                << testing::PrintToString(input);
        }
    }
    EXPECT_GT(refused, 0);
}

/// Inputs with which a fuzzer once broke a parser, as findings/TARGET/WHAT-IT-IS.
TEST(Findings, AreReadSoundlyOrRefused) {
    int replayed = 0;
    for (const FuzzTarget& target : fuzz_targets()) {
        const Path folder = source_path("tests/fuzz/findings") / target.name;
        if (!std::filesystem::exists(folder)) continue;
        for (const Path& file : std::filesystem::directory_iterator(folder)) {
            EXPECT_NO_THROW(accepts(target, read_file(file))) << file;
            ++replayed;
        }
    }
    EXPECT_GT(replayed, 0);
}

INSTANTIATE_TEST_SUITE_P(Parsers, Fuzz, testing::ValuesIn(fuzz_targets()),
                         [](const auto& target) { return target.param.name; });

}  // namespace
}  // namespace nancast::test
