#include "viewer/checks.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/text.h"
#include "image/png.h"
#include "support/process.h"

namespace nancast::test {

size_t count_color(const Image<Rgb8>& image, Rgb8 color) {
    return size_t(std::ranges::count(image.pixels, color));
}

size_t count_unequal(const Image<Rgb8>& a, const Image<Rgb8>& b) {
    if (a.size != b.size) return a.pixels.size() + b.pixels.size();
    size_t count = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i) count += a.pixels[i] != b.pixels[i];
    return count;
}

void expect_equals_render(const User& user, const Image<Rgb8>& image) {
    std::vector<std::string> words = user.arguments();
    words.insert(words.begin(), {"env", "-C", user.folder.path(), nancast_program(), "render", "-o",
                                 "rendered.png"});
    const Outcome outcome = run_program(words);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(count_unequal(image, read_png(user.folder / "rendered.png").image), 0U)
        << join(words, " ");
}

void expect_screen_equals_render(User& user) {
    expect_equals_render(user, user.look());
}

std::string argument_of(const User& user, const std::string& option) {
    const std::vector<std::string> words = user.arguments();
    for (size_t i = 0; i < words.size(); ++i) {
        if (words[i] == option) return words.at(i + 1);
        if (words[i].starts_with(option + "=")) return words[i].substr(option.size() + 1);
    }
    return "";
}

}  // namespace nancast::test
