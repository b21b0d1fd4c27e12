#pragma once

#include <optional>

#include "ptx/definitions.h"

namespace nancast::ptx {

/// The literal that an instruction's operand is, or that moves have put in its register.
std::optional<Operand> literal_behind(const Function& function, const Definitions& definitions,
                                      uint32_t reader, const Operand& operand);

/// ptxas works out an .approx function of a literal itself, rounded correctly, which is not what
/// the GPU would give. This does the same, and so a division by a literal becomes a product.
void fold_approximations(Function& function);

}  // namespace nancast::ptx
