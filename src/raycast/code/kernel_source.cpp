// The text around the user's file: the switches as macros, and the ray caster's headers.
#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/text.h"
#include "raycast/code/kernel_code.h"

namespace nancast {

EmbeddedFiles embedded_kernel_files();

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

}  // namespace

std::span<const cuda::SourceFile> kernel_headers() {
    // All go under nancast/, as they do when installed, where no user's header can clash.
    static const std::vector<cuda::SourceFile> headers = [] {
        auto files = headers_moved(embedded_kernel_files(), "raycast/kernel/", "nancast/kernel/");
        std::ranges::find(files, "nancast/kernel/nancast/kernel.h", &cuda::SourceFile::name)->name =
            "nancast/kernel.h";
        return files;
    }();
    return headers;
}

Source kernel_source(const Job& job, Entry entry, bool pin_scratch) {
    Source source{job.kernel, compiler_flags(job.variant), switch_macros(job, entry, pin_scratch),
                  "#include <nancast/kernel/passes.h>\n", kernel_headers()};
    if (entry == Entry::passes) return source;
    source.prelude += "#include <nancast/kernel.h>\n#include <nancast/kernel/user_code.h>\n";
    // The blank line ends a last line that is continued.
    source.epilogue = "\n\n#include <nancast/kernel/entry.h>\n";
    return source;
}

}  // namespace nancast
