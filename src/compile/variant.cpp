#include "compile/variant.h"

#include <algorithm>
#include <type_traits>

#include "base/error.h"
#include "base/text.h"

namespace nancast {
namespace {

/// An enum's values are listed in its own order, and a bool's default first.
template <auto member>
Switch switch_for(std::string_view name, std::vector<std::string_view> values,
                  std::string_view help) {
    using Value = std::remove_cvref_t<decltype(Variant{}.*member)>;
    constexpr auto first = static_cast<size_t>(Variant{}.*member);
    return {name,
            std::move(values),
            help,
            std::is_same_v<Value, bool>,
            [](const Variant& variant) { return static_cast<size_t>(variant.*member) ^ first; },
            [](Variant& variant, size_t i) { variant.*member = static_cast<Value>(i ^ first); }};
}

template <class Row>
std::string listed_names(std::span<const Row> rows) {
    std::vector<std::string> names;
    for (const Row& row : rows) names.emplace_back(row.name);
    return join(names, ", ");
}

Variant preset_named(std::string_view name) {
    const auto found = std::ranges::find(presets(), name, &Preset::name);
    if (found != presets().end()) return found->variant;
    if (const Switch* meant = find_switch(name)) {
        fail("the switch {0} needs a value, as in {0}={1}", name, meant->values[1]);
    }
    fail("there is no preset '{}'; the presets are {}", name, listed_names(presets()));
}

}  // namespace

std::span<const Switch> switches() {
    static const Switch table[] = {
        switch_for<&Variant::debug>("debug", {"off", "on"},
                                    "-G. Nothing is contracted then, whatever fmad says"),
        switch_for<&Variant::fmad>("fmad", {"on", "off"},
                                   "Contracts a multiply and an add into one rounding"),
        switch_for<&Variant::ftz>("ftz", {"off", "on"}, "Flushes denormal floats to zero"),
        switch_for<&Variant::prec_div>("prec-div", {"on", "off"},
                                       "Rounds a float division correctly; off approximates it"),
        switch_for<&Variant::prec_sqrt>(
            "prec-sqrt", {"on", "off"},
            "Rounds a float square root correctly; off approximates it"),
        switch_for<&Variant::fast_intrinsics>(
            "fast-intrinsics", {"off", "on"},
            "--use_fast_math, with the four flags above passed beside it: "
            "powf becomes __powf, and so on"),
        switch_for<&Variant::arithmetic>(
            "arithmetic", {"operators", "rn"},
            "With rn, the Vec3 helpers use __fadd_rn, __fmul_rn and the like"),
        switch_for<&Variant::precision>(
            "precision", {"float", "double"},
            "The type nancast::Real, which the built-in kernel computes in"),
        switch_for<&Variant::scratch>("scratch", {"local", "volatile", "shared"},
                                      "Where an array declared with NANCAST_SCRATCH lives"),
        switch_for<&Variant::params>("params", {"argument", "constant", "literal"},
                                     "The frame's parameters arrive as a kernel argument, "
                                     "in __constant__ memory, or compiled in"),
        switch_for<&Variant::order>(
            "order", {"tiled", "raster", "morton"},
            "Which thread gets which pixel; morton is Z-order inside a raster grid of cells"),
        switch_for<&Variant::accel>("accel", {"bvh", "all-pairs"},
                                    "all-pairs tests every ray against every face"),
        switch_for<&Variant::triangle>("triangle", {"watertight", "moller-trumbore"},
                                       "The built-in ray-triangle test"),
    };
    return table;
}

std::span<const Preset> presets() {
    static constexpr Preset table[] = {
        {"default", "What plain nvcc does", {}},
        {"debug", "What nvcc -G does", {.debug = true}},
        {"strict",
         "The same bits on every device, where the kernel keeps to + - * / sqrt and fma",
         {.fmad = false}},
        {"fast-math",
         "Exactly --use_fast_math",
         {.ftz = true, .prec_div = false, .prec_sqrt = false, .fast_intrinsics = true}},
        {"reference", "strict, in double", {.fmad = false, .precision = Precision::f64}},
    };
    return table;
}

std::string Switch::setting_in(const Variant& variant) const {
    return fmt::format("{}={}", name, value_in(variant));
}

std::vector<Variant> Switch::flips_of(const Variant& variant) const {
    std::vector<Variant> flips;
    for (size_t index = 0; index < values.size(); ++index) {
        if (index != get(variant)) set(flips.emplace_back(variant), index);
    }
    return flips;
}

const Switch* find_switch(std::string_view name) {
    const auto found = std::ranges::find(switches(), name, &Switch::name);
    return found == switches().end() ? nullptr : &*found;
}

void set_switch(Variant& variant, std::string_view name, std::string_view value) {
    const Switch* row = find_switch(name);
    if (row == nullptr) {
        fail("there is no switch '{}'; the switches are {}", name, listed_names(switches()));
    }
    const auto found = std::ranges::find(row->values, value);
    if (found == row->values.end()) {
        fail("{} can't be '{}'; its values are {}", name, value,
             join({row->values.begin(), row->values.end()}, ", "));
    }
    row->set(variant, static_cast<size_t>(found - row->values.begin()));
}

Variant parse_variant(std::string_view spec) {
    const std::vector<std::string_view> pieces = split(spec, ',');
    Variant variant;
    for (size_t i = 0; i < pieces.size(); ++i) {
        const std::string_view piece = trim(pieces[i]);
        const size_t equals = piece.find('=');
        if (equals != std::string_view::npos) {
            set_switch(variant, trim(piece.substr(0, equals)), trim(piece.substr(equals + 1)));
        } else if (i == 0) {
            variant = preset_named(piece);
        } else {
            fail(
                "'{}' is not SWITCH=VALUE; a variant is one preset, then switches, as in "
                "default,fmad=off",
                piece);
        }
    }
    return variant;
}

std::vector<std::string> compiler_flags(const Variant& variant) {
    std::vector<std::string> flags{"-std=c++20", variant.debug ? "-G" : "-lineinfo"};
    if (variant.fast_intrinsics) flags.emplace_back("--use_fast_math");
    flags.push_back(fmt::format("--fmad={}", variant.fmad));
    flags.push_back(fmt::format("--ftz={}", variant.ftz));
    flags.push_back(fmt::format("--prec-div={}", variant.prec_div));
    flags.push_back(fmt::format("--prec-sqrt={}", variant.prec_sqrt));
    if (variant.is_shadowed) flags.emplace_back("-DNANCAST_SHADOWED=1");
    return flags;
}

std::string variant_name(const Variant& variant) {
    std::vector<std::string> nearest;
    for (const Preset& preset : presets()) {
        std::vector<std::string> pieces{std::string(preset.name)};
        for (const Switch& row : switches()) {
            if (row.get(variant) != row.get(preset.variant)) {
                pieces.push_back(row.setting_in(variant));
            }
        }
        if (nearest.empty() || pieces.size() < nearest.size()) nearest = std::move(pieces);
    }
    return join(nearest, ",");
}

bool sets_only_compiler_flags(const Variant& variant) {
    return std::ranges::all_of(switches(), [&](const Switch& row) {
        return row.is_compiler_flag || row.get(variant) == 0;
    });
}

}  // namespace nancast
