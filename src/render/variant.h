#pragma once

#include <string>
#include <string_view>

#include "kernel/order.h"

namespace nancast {

enum class Arithmetic { operators, rn };
enum class Precision { single, twice };
enum class Scratch { local, volatile_local, shared };
enum class ParamPassing { argument, constant, literal };
enum class Accel { bvh, all_pairs };
enum class TriangleTest { watertight, moller_trumbore };

/// How a kernel is compiled. The defaults are those of plain nvcc.
struct Variant {
    bool debug = false;
    bool fmad = true;
    bool ftz = false;
    bool prec_div = true;
    bool prec_sqrt = true;
    bool fast_intrinsics = false;
    Arithmetic arithmetic = Arithmetic::operators;
    Precision precision = Precision::single;
    Scratch scratch = Scratch::local;
    ParamPassing params = ParamPassing::argument;
    Order order = Order::tiled;
    Accel accel = Accel::bvh;
    TriangleTest triangle = TriangleTest::watertight;

    bool operator==(const Variant&) const = default;
};

/// "fast-math", or "default,fmad=off,scratch=volatile".
Variant parse_variant(std::string_view spec);

/// The shortest spec that parses back to `variant`.
std::string variant_name(const Variant& variant);

}  // namespace nancast
