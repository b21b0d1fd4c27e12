// What an operation did, in words, from its operands and its result alone.
#pragma once

#include "diagnose/replay/replay.h"

namespace nancast {

struct Description {
    std::string summary;
    std::string fix;
};

/// For an operation that made a NaN of numbers.
Description describe_invalid(const Link& link);

/// Whether an operation that made an Inf of finite numbers did so by a zero, and not by overflow.
bool divides_by_zero(const Link& link, const ptx::Instruction& instruction);

/// How a result came to be Inf or zero, or what fusing did to it.
struct Remark {
    std::string text;  ///< Empty for an ordinary result.
    std::string variant_note;
    int weight = 0;  ///< Of several ways to one zero, the heaviest is shown.
};
Remark remark_on(const Link& link, const ptx::Instruction& instruction);

}  // namespace nancast
