#pragma once

#include <cstdlib>

/// A test tells a stand-in how to behave through variables, each of which holds a number.
inline int setting(const char* name, int otherwise = 0) {
    const char* value = std::getenv(name);
    return value == nullptr ? otherwise : std::atoi(value);
}
