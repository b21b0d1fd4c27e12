// Reads fatbins that the toolkit's own `fatbinary` wrote.
#include "program/capture/fatbin.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "support/files.h"
#include "support/process.h"

namespace nancast::test {
namespace {

using program::ptx_units_of;

/// Long enough to be worth compressing.
std::string ptx_for_arch(int arch) {
    std::string text = fmt::format(".version 8.0\n.target sm_{}\n.address_size 64\n", arch);
    for (int i = 0; i < 100; ++i) text += fmt::format(".global .u32 word_{};\n", i);
    return text;
}

/// With PTX for sm_75 and sm_90. Empty if `fatbinary` doesn't know the flag.
std::string fatbin_made_with(const std::string& flag) {
    const ScratchFolder folder;
    std::vector<std::string> words = {NANCAST_TOOLKIT_PROGRAMS "/fatbinary", "-64", flag,
                                      "--create=" + folder / "made"};
    for (const int arch : {90, 75}) {
        words.push_back(fmt::format("--image3=kind=ptx,sm={},file={}", arch,
                                    folder.write(fmt::format("{}.ptx", arch), ptx_for_arch(arch))));
    }
    return run_program(words).status == 0 ? read_file(folder / "made") : "";
}

TEST(Fatbin, GivesTheHighestArchitectureThatFitsUnderEachCompression) {
    const std::pair<const char*, bool> ways[] = {{"--compress=false", false},
                                                 {"--compress-mode=speed", true},
                                                 {"--compress-mode=size", true}};
    for (const auto& [flag, compresses] : ways) {
        const std::string fatbin = fatbin_made_with(flag);
        if (compresses && fatbin.empty()) GTEST_SKIP() << "this toolkit has no " << flag;
        EXPECT_EQ(fatbin.find("word_99;") == std::string::npos, compresses) << flag;
        for (const auto& [highest, arch] : {std::pair{120, 90}, {90, 90}, {89, 75}}) {
            const std::vector<std::string> units = ptx_units_of(fatbin.data(), highest);
            ASSERT_EQ(units.size(), 1U) << flag;
            EXPECT_CONTAINS(units[0], fmt::format(".target sm_{}\n", arch));
            EXPECT_CONTAINS(units[0], "word_99;");
            EXPECT_EQ(units[0].find('\0'), std::string::npos);
        }
        EXPECT_TRUE(ptx_units_of(fatbin.data(), 70).empty());
    }
}

TEST(Fatbin, TakesTextAsItIsAndFindsNothingInACubin) {
    EXPECT_EQ(ptx_units_of(ptx_for_arch(90).c_str(), 90), std::vector{ptx_for_arch(90)});
    EXPECT_TRUE(ptx_units_of("\177ELF", 90).empty());
}

TEST(Fatbin, NamesALayoutThatItDoesNotKnow) {
    const auto error_with = [](size_t offset, char byte) {
        std::string fatbin = fatbin_made_with("--compress=true");
        fatbin.at(offset) = byte;
        return error_of([&] { ptx_units_of(fatbin.data(), 90); });
    };
    EXPECT_CONTAINS(error_with(0, 0x51), "magic 0xba55ed51");
    EXPECT_CONTAINS(error_with(4, 2), "version 2");
    EXPECT_CONTAINS(error_with(19, 2), "entry of version 0x201");
    EXPECT_CONTAINS(error_with(28, 1), "size that doesn't fit");
    const uint32_t wrapper[6] = {0x466243B1, 3};
    EXPECT_CONTAINS(error_of([&] { ptx_units_of(wrapper, 90); }), "wrapper of version 3");
}

}  // namespace
}  // namespace nancast::test
