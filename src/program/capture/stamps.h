// Each 32-bit word of a program's device memory has a stamp, which says who wrote it last.
#pragma once

#include <cstdint>

namespace nancast::program::stamp {

constexpr uint32_t unwritten = 0;
constexpr uint32_t unknown = 1;  ///< It may have been written in a way that is not seen.
constexpr uint32_t initial = 2;  ///< A variable's initial value.
/// From here on, a place in the host's code that copies or sets memory. The journal lists them.
constexpr uint32_t first_site = 3;
/// From here on, a thread: each launch takes as many stamps as it has threads.
constexpr uint32_t first_thread = 1 << 16;

constexpr bool is_site(uint32_t stamp) {
    return stamp >= first_site && stamp < first_thread;
}

}  // namespace nancast::program::stamp
