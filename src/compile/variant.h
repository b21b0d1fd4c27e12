#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nancast {

enum class Arithmetic { operators, rn };
enum class Precision { f32, f64 };
enum class Scratch { local, volatile_local, shared };
enum class ParamPassing { argument, constant, literal };
enum class ThreadOrder { tiled, raster, morton };
enum class Accel { bvh, all_pairs };
enum class TriangleTest { watertight, moller_trumbore };

/// How a kernel is compiled. The bools are the compiler's flags, with the defaults of plain nvcc.
/// The rest choose among a subject's sources, and a subject that has no such choice ignores them.
struct Variant {
    bool debug = false;
    bool fmad = true;
    bool ftz = false;
    bool prec_div = true;
    bool prec_sqrt = true;
    bool fast_intrinsics = false;
    Arithmetic arithmetic = Arithmetic::operators;
    Precision precision = Precision::f32;
    Scratch scratch = Scratch::local;
    ParamPassing params = ParamPassing::argument;
    ThreadOrder order = ThreadOrder::tiled;
    Accel accel = Accel::bvh;
    TriangleTest triangle = TriangleTest::watertight;
    /// No switch: the build that `ptx::watch_precision` patches. Its math calls are marked.
    bool is_shadowed = false;

    bool operator==(const Variant&) const = default;
};

/// One member of Variant, as users name it.
struct Switch {
    std::string_view name;
    std::vector<std::string_view> values;  ///< The default first.
    std::string_view help;
    bool is_compiler_flag;  ///< Else it chooses among sources.

    /// As indices into `values`.
    size_t (*get)(const Variant&);
    void (*set)(Variant&, size_t);

    std::string_view value_in(const Variant& variant) const { return values[get(variant)]; }

    /// "fmad=off".
    std::string setting_in(const Variant& variant) const;

    /// `variant` with each other value of this switch.
    std::vector<Variant> flips_of(const Variant& variant) const;
};

/// Whether each switch that chooses among sources is at its default.
bool sets_only_compiler_flags(const Variant& variant);

struct Preset {
    std::string_view name;
    std::string_view help;
    Variant variant;
};

std::span<const Switch> switches();

/// `default` comes first.
std::span<const Preset> presets();

/// Null if there is none.
const Switch* find_switch(std::string_view name);

/// Fails, listing the choices, for an unknown name or value.
void set_switch(Variant& variant, std::string_view name, std::string_view value);

/// "fast-math", or "default,fmad=off,scratch=volatile".
Variant parse_variant(std::string_view spec);

/// As both nvcc and NVRTC spell them.
std::vector<std::string> compiler_flags(const Variant& variant);

/// The nearest preset, then the switches that differ from it. It parses back to `variant`.
std::string variant_name(const Variant& variant);

}  // namespace nancast
