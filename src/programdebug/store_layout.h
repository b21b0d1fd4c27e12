// What a buffer holds, worked out from the stores of a few threads that wrote it.
#pragma once

#include "program/subject.h"

namespace nancast::program {

/// Takes the buffer for an array of the smallest record that fits those stores.
class StoreLayout {
public:
    /// Runs `threads` again in the emulator.
    StoreLayout(const CaptureSubject& subject, const CapturedMemory& memory,
                const std::set<uint32_t>& threads);

    /// Of the values in the 32-bit word at that offset: a real type, `b64` or `b32`. The last two
    /// stand for anything else, such as an integer, or a float that was only copied.
    ptx::Type type_at(uint64_t offset) const { return record_[offset / 4 % record_.size()]; }

private:
    std::vector<ptx::Type> record_;  ///< By word.
};

/// Whether the number is of a size that programs compute with, and so is seldom an integer's bits.
bool is_everyday(const Number& number);

}  // namespace nancast::program
