// The shipped program on a made-up machine. The files in stand_in/ list the settings.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cuda/card.h"
#include "support/files.h"
#include "support/process.h"

namespace nancast::test {

using Words = std::vector<std::string>;

inline constexpr int toolkit_release = NANCAST_TOOLKIT_RELEASE;

class Machine : public testing::Test {
protected:
    static std::string stand_ins() { return nancast_program().parent_path() / "stand-ins"; }
    static std::string stand_in_nvrtc() { return stand_ins() + "/libstand_in_nvrtc.so"; }
    static std::string driver(int release) { return "DRIVER=" + std::to_string(release); }

    /// Unless the settings say otherwise, the card is an sm_86, and the driver fits the build.
    static Outcome run(const Words& settings, const Words& arguments) {
        Words words{"env", "--unset=NANCAST_NVRTC", "LD_LIBRARY_PATH=" + stand_ins(), "ARCH=86",
                    driver(toolkit_release)};
        words.insert(words.end(), settings.begin(), settings.end());
        words.push_back(nancast_program());
        words.insert(words.end(), arguments.begin(), arguments.end());
        return run_program(words);
    }

    Outcome render(const Words& settings, Words options = {}) const {
        options.insert(options.begin(), {"render", "--size", "8x6", "-o", folder / "out.png"});
        return run(settings, options);
    }

    /// It has an `intersect`, and so takes the host's tree: the stand-in can't build one.
    static Words with_example(Words words = {}) {
        words.insert(words.end(), {"--example", "unwritten-cross"});
        return words;
    }

    /// The built-in kernel with the host's tree. Nothing watches it, so a render runs to its end.
    static Words with_built_in(Words words = {}) {
        words.insert(words.end(), {"--variant", "triangle=moller-trumbore"});
        return words;
    }

    static nlohmann::json json_of(const Outcome& outcome) {
        return nlohmann::json::parse(outcome.out);
    }

    /// Expects status 3, and returns the error, which must be the last line and the only one.
    static std::string device_error(const Outcome& outcome) {
        EXPECT_EQ(outcome.status, 3) << outcome.err;
        const size_t start = std::min(outcome.err.find("nancast: "), outcome.err.size());
        std::string error = outcome.err.substr(start);
        EXPECT_EQ(std::ranges::count(error, '\n'), 1) << outcome.err;
        return error;
    }

    ScratchFolder folder;
};

}  // namespace nancast::test
