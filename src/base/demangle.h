#pragma once

#include <string>

namespace nancast {

/// "geometry::dot<float>(Vec3, Vec3)". A name that is not mangled comes back as it is.
std::string demangled(const std::string& name);

/// Just "dot", of the same mangled name.
std::string plain_function_name(const std::string& name);

}  // namespace nancast
