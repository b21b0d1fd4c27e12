#include "generated/generated_kernels.h"

#include <fmt/core.h>

#include <random>
#include <string_view>

namespace nancast::test {
namespace {

constexpr const char* prelude = R"(#include <nancast/kernel.h>
using nancast::Vec3;

struct Blob { float x, y; short tag; double wide; float pair[2]; };
[[maybe_unused]] __constant__ float weights[8] = {0.3f, -1.7f, 2.2f, 0.01f, -3.9f, 1.0f, 0.77f, -0.45f};
[[maybe_unused]] __device__ const signed char steps[4] = {-3, 5, 127, -128};

template <class T> __device__ T soft(T x) { return x / (1 + T(0.2501) * (x < 0 ? -x : x)); }
__device__ float mix(float a, float b, float t) { return a + (b - a) * (t * 0.125f + 0.5f); }
__device__ float dot3(const float* p, const float* q) { return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]; }
__device__ void rotate(float& x, float& y) { float t = 0.6f * x - 0.3f * y; y = 0.3f * x + 0.6f * y; x = t; }
__noinline__ __device__ float weigh(const Blob& b, float k) { return b.x * k - b.y * b.pair[b.tag & 1]; }
__noinline__ __device__ Blob turn(Blob b, float k) { b.x = soft(b.x * k + b.y); b.wide *= -0.9; b.tag += 3; return b; }
__device__ float fold(float x, unsigned n) { return n < 2 ? x : 0.4f * fold(x, n - 1) - 0.5f * fold(-x, n - 2); }
__device__ float halve(float x) { return x * 0.5f; }
__device__ float mirror(float x) { return 1 - x * x * 0.25f; }
[[maybe_unused]] __device__ float (*const shapes[2])(float) = {halve, mirror};
)";

// In a pattern, @ is any real, $ a real within [-4, 4], ` a constant, # an unsigned, C a condition,
// V a float to assign to, I an unsigned to assign to, S a statement and L a loop's counter.
// T declares a product, and from U on other expressions may share it.
// F is the f that a float function or literal ends with.

using Patterns = std::vector<std::string_view>;

// clang-format off
const Patterns arithmetic_patterns = {
    "(@ + @)", "(@ - @)", "(@ * $)", "($ * $ + @)", "(@ - $ * $)", "($ * $ - $ * $)", "($ * $ + $ * `)",
    "(-@)", "(@ * `)", "(@ + `)", "(@ / (4.5F + $))", "(@ / `)", "(1 / (5 + $))", "sqrtF(fabsF(@))",
    "fmaF($, $, @)", "fminF(@, @)", "fmaxF(@, `)", "(C ? @ : @)", "(int(# % 9u) - 4 + @)"};
const Patterns float_patterns = {
    "mix($, $, $)", "dot3(table, table + # % 6u)", "weigh(blob, $)", "fold($, # % 5u)", "shapes[# & 1]($)",
    "__fmul_rn($, $)", "__fadd_rz(@, @)", "__fmaf_ru($, $, @)", "__fdiv_rd(@, `)", "__fsqrt_rz(4 + $)",
    "__saturatef(@)", "__int2float_rd(#) * 1e-9f", "float(steps[# & 3]) * 0.03f"};
const Patterns exact_math_patterns = {
    "sinF(@)", "cosF(@)", "sinF($ * 3e5F)", "sinpiF($)", "cospiF($)", "floorF(@)", "ceilF(@)", "truncF(@)",
    "rintF(@)", "roundF(@)", "nearbyintF(@)", "copysignF(@, @)", "fdimF(@, @)", "ldexpF($, # % 3u)",
    "scalbnF($, -2)", "logbF(5 + $)", "nextafterF($, $)"};
const Patterns approximate_math_patterns = {
    "expF($)", "exp2F($)", "exp10F($ / 4)", "expm1F($)", "logF(4.5F + $)", "log2F(4.5F + $)",
    "log10F(4.5F + $)", "log1pF(fabsF(@))", "powF(4.5F + $, $ / 2)", "tanF($ / 3)", "asinF($ / 4.1F)",
    "acosF($ / 4.1F)", "atanF(@)", "atan2F(@, @)", "sinhF($)", "coshF($)", "tanhF(@)", "asinhF(@)",
    "acoshF(5.5F + $)", "atanhF($ / 4.1F)", "cbrtF(@)", "rcbrtF(4.5F + $)", "rsqrtF(4.5F + $)",
    "hypotF(@, @)", "rhypotF(4.5F + $, $)", "norm3dF($, $, $)", "rnorm3dF(1, $, $)", "erfF($)",
    "erfcF($)", "erfinvF($ / 4.1F)", "erfcinvF(1 + $ / 4.1F)", "erfcxF(4 + $)", "normcdfF($)",
    "normcdfinvF(0.5F + $ / 9)", "lgammaF(4.5F + $)", "tgammaF(3 + $ / 2)", "j0F($)", "j1F($)",
    "y0F(4.5F + $)", "y1F(4.5F + $)", "cyl_bessel_i0F($)", "cyl_bessel_i1F($)", "fmodF(@, `)", "remainderF(@, `)",
    "__expf($)", "__logf(4.5f + $)", "__sinf($)", "__cosf($)", "__powf(4.5f + $, 1.5f)", "__fdividef($, 4.5f + $)"};
const Patterns integer_patterns = {
    "(# + #)", "(# - #)", "(# * #)", "(# ^ #)", "(# & #)", "(# | #)", "(~#)", "(# << # % 32u)",
    "(# >> # % 32u)", "unsigned(int(#) >> 5)", "(# / (# % 97u + 1))", "(# % (# | 1u))",
    "unsigned(int(#) / 7)", "unsigned(int(#) % 10)", "min(#, #)", "unsigned(max(int(#), int(#)))",
    "unsigned(abs(int(# >> 1) - 99))", "unsigned(__popc(#))", "unsigned(__clz(#))", "unsigned(__ffs(#))",
    "__brev(#)", "__umulhi(#, #)", "unsigned(__mul24(#, #))", "__byte_perm(#, #, 0x5140)",
    "__funnelshift_l(#, #, #)", "__usad(#, #, #)", "unsigned(short(#))", "(# >> 7 & 63u)",
    "unsigned((1ull * # * 0x9e3779b97f4a7c15ull + #) >> 29)", "unsigned((long long)int(#) * 77777 / (# % 9u + 1))",
    "unsigned(int($ * 9))", "unsigned(__float2int_rd($))", "unsigned(lrintf($))", "unsigned(C)"};
const Patterns condition_patterns = {
    "($ < $)", "(@ > `)", "(fabsf(@) <= 1.5f)", "(# % 3u == 0)", "(int(#) < 0)", "(C && $ > 0)", "(# & 4u || $ >= $)"};
const Patterns simple_statement_patterns = {
    "V = soft(@);", "V = soft(@);", "V = soft(@);", "V = soft(@);", "V = 0.25f * $ * $;", "V *= 0.24f * $;",
    "V = 0.5f * $ - 0.12f * $ * $;", "I = #;", "I += #;", "table[# & 7] = $;", "rotate(v1, V);",
    "blob = turn(blob, $);", "blob.pair[# & 1] = $;", "blob.wide = soft(blob.wide * $ + 0.1 * $);",
    "I ^= __double2loint(blob.wide * blob.wide - 0.3 * blob.x);"};
const Patterns compound_statement_patterns = {
    "if (C) { S }", "if (C) { S S } else { S }", "for (int L = 0; L < 3; ++L) { S V = soft(@ + table[L]); }",
    "for (unsigned L = # % 5u; L > 0; --L) { S if (C) continue; S }",
    "for (int L = 0; L < 6; ++L) { S if (C) break; }",
    "switch (# % 5u) { case 0: S break; case 1: S case 2: S break; case 3: break; default: S }",
    "{ const float T = $ * $; V = soft(U + @); S }", "{ const float T = $ * $; V = soft(@ - U); if (C) { V = soft(T + $); } }"};
// clang-format on

class Generator {
public:
    Generator(uint32_t seed, MathUse math) : random_(seed), math_(math) {}

    std::string statement() {
        const bool is_compound = nesting_ < 2 && below(nesting_ == 0 ? 2 : 5) == 0;
        const size_t temporaries = temporaries_.size();
        ++nesting_;
        std::string text =
            fill(pick(is_compound ? compound_statement_patterns : simple_statement_patterns), 3);
        --nesting_;
        temporaries_.resize(temporaries);
        return text;
    }

private:
    uint32_t below(size_t count) { return static_cast<uint32_t>(random_() % count); }
    std::string_view pick(const Patterns& patterns) { return patterns[below(patterns.size())]; }

    std::string fill(std::string_view pattern, int depth) {
        const std::string own_name = std::to_string(++names_);
        std::string text;
        for (const char c : pattern) {
            // clang-format off
            switch (c) {
                case '@': text += real(depth - 1); break;
                case '$': text += depth > 1 && below(6) == 0 ? "soft(" + real(depth - 1) + ")" : stored_real(); break;
                case '`': text += fmt::format("{:.2f}{}", (1 + below(390)) / 100.0, in_double_ ? "" : "f"); break;
                case '#': text += integer(depth - 1); break;
                case 'C': text += fill(pick(condition_patterns), std::min(depth - 1, 1)); break;
                case 'V': text += fmt::format("v{}", below(6)); break;
                case 'I': text += fmt::format("i{}", below(3)); break;
                case 'S': text += statement(); break;
                case 'L': text += "k" + own_name; break;
                case 'T': text += "t" + own_name; break;
                case 'U': text += temporaries_.emplace_back("t" + own_name); break;
                case 'F': text += in_double_ ? "" : "f"; break;
                default: text += c;
            }
            // clang-format on
        }
        return text;
    }

    std::string stored_real() {
        static const Patterns others = {"table[I & 7]", "weights[I % 8u]", "blob.x", "blob.pair[1]",
                                        "table[2]"};
        const std::string value = fill(below(4) == 0 ? pick(others) : "V", 0);
        return in_double_ ? "double(" + value + ")" : value;
    }

    std::string real(int depth) {
        if (depth <= 0 || below(8) == 0) {
            const bool shares = !in_double_ && !temporaries_.empty() && below(3) == 0;
            return shares ? temporaries_[below(temporaries_.size())] : stored_real();
        }
        const uint32_t kind = below(12);
        if (kind == 0 && !in_double_) {
            in_double_ = true;
            const std::string wide = real(depth);
            in_double_ = false;
            return "float(" + wide + ")";
        }
        if (kind == 1 && !in_double_) return fill(pick(float_patterns), depth);
        const uint32_t calls = in_double_ ? 8 : 5;
        if (kind >= calls || math_ == MathUse::none) return fill(pick(arithmetic_patterns), depth);
        const bool approximates = math_ == MathUse::approximate && below(4) > 0;
        const std::string call =
            fill(pick(approximates ? approximate_math_patterns : exact_math_patterns), depth);
        return in_double_ ? "double(" + call + ")" : call;
    }

    std::string integer(int depth) {
        if (depth <= 0 || below(3) == 0) return fill("I", 0);
        return fill(pick(integer_patterns), depth);
    }

    std::mt19937 random_;
    MathUse math_;
    bool in_double_ = false;
    int nesting_ = 0;
    int names_ = 0;
    std::vector<std::string> temporaries_;
};

constexpr const char* function_head = R"(
__device__ Vec3 {}(float a, float b, float c, unsigned n) {{
    float v0 = a, v1 = b, v2 = c, v3 = a * b * 0.25f, v4 = 0.5f * b - 0.4f * c, v5 = soft(a + c * c);
    unsigned i0 = n, i1 = n * 2654435761u, i2 = i1 >> 11;
    float table[8];
    for (int k = 0; k < 8; ++k) table[k] = 0.1f * k * a - 0.3f * b;
    Blob blob = {{b, c, short(n), 0.7 * a, {{c, a}}}};
)";

constexpr const char* function_tail =
    R"(    return Vec3{v0 + v1 + table[n & 7], v2 - v3 + blob.x + float(blob.wide), v4 + v5 + float((i0 ^ i1 ^ i2) % 251u) / 64};
}
)";

constexpr const char* shade_head = R"(
__device__ Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const unsigned n = (s.pixel.x * 73u + s.pixel.y * 1319u + 7) * 40503u >> 4;
    const float a = float(n % 1001u) / 126 - 3.97f, b = float(n % 613u) / 77 - 3.98f, c = float(n % 211u) / 27 - 3.9f;
    switch (int(scene.param(0))) {
)";

}  // namespace

GeneratedFunction generate_function(uint32_t seed, MathUse math) {
    constexpr int statement_count = 10;
    Generator generator(seed, math);
    GeneratedFunction function{fmt::format("generated_{}", seed), {}};
    for (int i = 0; i < statement_count; ++i) function.statements.push_back(generator.statement());
    return function;
}

std::string generated_kernel(std::span<const GeneratedFunction> functions) {
    std::string text = prelude;
    std::string cases;
    for (size_t i = 0; i < functions.size(); ++i) {
        text += fmt::format(function_head, functions[i].name);
        for (const std::string& statement : functions[i].statements)
            text += "    " + statement + "\n";
        text += function_tail;
        cases += fmt::format("        case {}: return {}(a, b, c, n);\n", i, functions[i].name);
    }
    return text + shade_head + cases + "    }\n    return Vec3{0, 0, 0};\n}\n";
}

}  // namespace nancast::test
