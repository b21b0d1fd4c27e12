#include "raycast/code/kernel_source.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/error.h"
#include "base/text.h"
#include "compile/identifiers.h"

namespace nancast {
namespace {

std::string settings_as_words(const Job& job) {
    using Words = std::array<U32, sizeof(FrameSettings) / sizeof(U32)>;
    std::vector<std::string> words;
    for (const U32 word : std::bit_cast<Words>(frame_settings(job))) {
        words.push_back(fmt::format("{:#x}U", word));
    }
    return join(words, ", ");
}

std::string switch_macros(const Job& job, Entry entry, bool pin_scratch) {
    const Variant& variant = job.variant;
    std::string text;
    const auto define = [&](std::string_view name, const auto& value) {
        text += fmt::format("#define NANCAST_{} {}\n", name, value);
    };
    define("ARITHMETIC_RN", int(variant.arithmetic == Arithmetic::rn));
    define("REAL", find_switch("precision")->value_in(variant));
    define("MOLLER_TRUMBORE", int(variant.triangle == TriangleTest::moller_trumbore));
    if (entry == Entry::passes) return text;

    define("ASSEMBLED", 1);
    define("ALL_PAIRS", int(variant.accel == Accel::all_pairs));
    define("ORDER", find_switch("order")->value_in(variant));
    if (entry == Entry::user_only) define("USER_ONLY", 1);
    if (variant.debug) define("NO_WRAPPERS", 1);
    if (variant.fast_intrinsics) define("FAST_INTRINSICS", 1);
    if (variant.params == ParamPassing::constant) define("PARAMS_CONSTANT", 1);
    if (variant.params == ParamPassing::literal) define("PARAMS_LITERAL", settings_as_words(job));
    if (job.kernel == nullptr) return text;

    if (variant.scratch == Scratch::shared) define("SCRATCH_SHARED", 1);
    if (variant.scratch == Scratch::volatile_local) {
        define(pin_scratch ? "SCRATCH_PINNED" : "SCRATCH_VOLATILE", 1);
    }
    return text;
}

/// As lines, not flags, so that they come after nancast's own code and can't change it.
std::string user_macros(const UserKernel& kernel) {
    std::string text;
    for (const std::string& define : kernel.defines) {
        const size_t equals = define.find('=');
        const std::string_view head = std::string_view(define).substr(0, equals);
        const std::string_view name = leading_identifier(head);
        const std::string_view rest = head.substr(name.size());
        if (name.empty() || !(rest.empty() || (rest.starts_with('(') && rest.ends_with(')')))) {
            fail("-D {}: '{}' is not the name of a macro", shell_quote(define), head);
        }
        if (define.find_first_of("\r\n") != std::string::npos || trim(define).ends_with('\\')) {
            fail("-D {}: a value must keep to one line", name);
        }
        text += fmt::format("#undef {}\n#define {} {}\n", name, head,
                            equals == std::string::npos ? "1" : define.substr(equals + 1));
    }
    return text;
}

std::string only_for_nvrtc(std::string_view header) {
    return fmt::format("#ifdef __CUDACC_RTC__\n#include <nancast/kernel/compat/{}>\n#endif\n",
                       header);
}

}  // namespace

std::vector<std::string> compiler_flags(const Variant& variant) {
    std::vector<std::string> flags{"-std=c++20", variant.debug ? "-G" : "-lineinfo"};
    if (variant.fast_intrinsics) flags.emplace_back("--use_fast_math");
    flags.push_back(fmt::format("--fmad={}", variant.fmad));
    flags.push_back(fmt::format("--ftz={}", variant.ftz));
    flags.push_back(fmt::format("--prec-div={}", variant.prec_div));
    flags.push_back(fmt::format("--prec-sqrt={}", variant.prec_sqrt));
    return flags;
}

KernelSource kernel_source(const Job& job, Entry entry, bool pin_scratch) {
    KernelSource source{switch_macros(job, entry, pin_scratch), {}, compiler_flags(job.variant)};
    if (entry == Entry::passes) {
        source.epilogue = "#include <nancast/kernel/passes.h>\n";
        return source;
    }
    source.prelude += "#include <nancast/kernel.h>\n#include <nancast/kernel/user_code.h>\n";
    if (job.kernel != nullptr) {
        source.prelude +=
            only_for_nvrtc("runtime.h") + user_macros(*job.kernel) + only_for_nvrtc("cassert.h");
    }
    // The blank line ends a last line that is continued.
    source.epilogue = "\n\n#include <nancast/kernel/entry.h>\n";
    return source;
}

}  // namespace nancast
