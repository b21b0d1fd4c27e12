#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "support/files.h"
#include "support/process.h"

namespace nancast::test {

/// A folder with a suite, run by the shipped program. By default its tests look at a square, which
/// covers pixels 8 to 24 of 33 each way; `holed.obj` is that square less the middle pixel.
class Workshop : public ScratchFolder {
public:
    explicit Workshop(std::string device = "cpu") : device_(std::move(device)) {
        const std::string corners = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n";
        write("square.obj", corners + "f 1 2 3 4\n");
        write("holed.obj", corners +
                               "v -.01 -.01 0\nv .01 -.01 0\nv .01 .01 0\nv -.01 .01 0\n"
                               "f 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
    }

    Outcome run(const std::string& tests, std::vector<std::string> options = {}) const {
        write("s.toml",
              "[defaults]\nmesh = 'square.obj'\nsize = '33x33'\nfov = 90\neye = '0,0,2'\n"
              "target = '0,0,0'\n" +
                  tests);
        options.insert(options.begin(), {"test", *this / "s.toml", "--device", device_});
        return run_nancast(options);
    }

    /// One test, named t.
    Outcome check(const std::string& keys, std::vector<std::string> options = {}) const {
        return run("[[test]]\nname = 't'\n" + keys, std::move(options));
    }

    Outcome update(const std::string& keys = "") const { return check(keys, {"--update"}); }

    std::string golden() const { return *this / "golden/t.default.png"; }
    bool has(const Path& name) const { return std::filesystem::exists(*this / name); }

private:
    std::string device_;
};

}  // namespace nancast::test

#define EXPECT_OUTCOME(run, expected_status, part)                          \
    do {                                                                    \
        const nancast::test::Outcome ended = (run);                         \
        EXPECT_EQ(ended.status, expected_status) << ended.out << ended.err; \
        EXPECT_CONTAINS(ended.out + ended.err, part);                       \
    } while (false)
