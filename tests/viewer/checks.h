#pragma once

#include "viewer/user.h"

namespace nancast::test {

constexpr const char* quad = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3\nf 1 3 4\n";

size_t count_color(const Image<Rgb8>& image, Rgb8 color);
size_t count_unequal(const Image<Rgb8>& a, const Image<Rgb8>& b);

/// Runs `render` with the viewer's own arguments, and allows no pixel to differ.
void expect_equals_render(const User& user, const Image<Rgb8>& image);
void expect_screen_equals_render(User& user);

/// The value of one of those arguments, or empty.
std::string argument_of(const User& user, const std::string& option);

}  // namespace nancast::test
