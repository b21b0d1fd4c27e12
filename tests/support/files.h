#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"

namespace nancast::test {

/// A fresh folder, removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const Path& path() const { return path_; }
    std::string operator/(const Path& name) const { return path_ / name; }

    /// Writes a file, making its folders, and returns its path.
    std::string write(const Path& name, std::string_view contents) const;

private:
    Path path_;
};

/// A file of the checkout. NANCAST_SOURCE_DIR overrides where that is, for tests run elsewhere.
Path source_path(const Path& relative);

/// The folder named by NANCAST_TEST_MESHES, with bench/ and formats/ in it. Skip without it.
std::optional<Path> test_meshes();

/// NANCAST_TEST_THOROUGH=1 runs every case of the tests that otherwise take a sample.
bool is_thorough();

/// The message of the Error that `action` throws, or "" if it throws none.
std::string error_of(const std::function<void()>& action);

}  // namespace nancast::test

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
#define EXPECT_LACKS(text, part) EXPECT_PRED_FORMAT2(testing::IsNotSubstring, part, text)
