#include "raycast/code/kernel_code.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "base/activity.h"
#include "base/error.h"
#include "base/recent.h"
#include "compile/nvcc.h"

namespace nancast {

EmbeddedFiles embedded_kernel_files();

namespace {

constexpr std::string_view shade_signature =
    "__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene)";
constexpr std::string_view shade_ray_signature =
    "__device__ nancast::Vec3 shade_ray(const nancast::Ray& ray, const nancast::Scene& scene)";
constexpr std::string_view intersect_signature =
    "__device__ bool intersect(const nancast::Ray& ray, const nancast::Triangle& tri, "
    "nancast::Hit& hit)";

constexpr std::string_view linked_macro = "#define NANCAST_LINKED 1\n";

using SettingsWords = std::array<U32, sizeof(FrameSettings) / sizeof(U32)>;

SettingsWords settings_words(const Job& job) {
    return std::bit_cast<SettingsWords>(frame_settings(job));
}

/// The texture code is an eighth of a compilation, so a user's kernel gets it only where the mesh
/// needs it.
bool leaves_out_textures(const Job& job, Entry entry) {
    const bool is_for_user = entry == Entry::library || (entry == Entry::plain && job.kernel);
    return is_for_user && (!job.model || job.model->mesh().textures.faces.empty());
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
    define("SAMPLED", int(job.samples > 1));
    if (entry == Entry::passes) return text;

    if (entry != Entry::library) define("ASSEMBLED", 1);
    define("ALL_PAIRS", int(variant.accel == Accel::all_pairs));
    define("ORDER", find_switch("order")->value_in(variant));
    if (entry == Entry::user_only) define("USER_ONLY", 1);
    if (leaves_out_textures(job, entry)) define("UNTEXTURED", 1);
    if (variant.debug && !variant.is_shadowed) define("NO_WRAPPERS", 1);
    if (variant.fast_intrinsics) define("FAST_INTRINSICS", 1);
    if (variant.params == ParamPassing::constant) define("PARAMS_CONSTANT", 1);
    if (variant.params == ParamPassing::literal) {
        define("PARAMS_LITERAL", fmt::format("{:#x}U", fmt::join(settings_words(job), "U, ")));
    }
    if (job.kernel == nullptr) return text;

    if (variant.scratch == Scratch::shared) define("SCRATCH_SHARED", 1);
    if (variant.scratch == Scratch::volatile_local) {
        define(pin_scratch ? "SCRATCH_PINNED" : "SCRATCH_VOLATILE", 1);
    }
    return text;
}

/// The `user::State` that kernel/entry.h leaves in a variable.
enum class FunctionState { absent = 1, right, wrong };

FunctionState state_of_function(const Code& code, std::string_view name) {
    const auto found = code.outline.first_bytes.find(fmt::format("nancast_{}_state", name));
    return found == code.outline.first_bytes.end() ? FunctionState::absent
                                                   : FunctionState(found->second);
}

bool defines_function(const Code& code, std::string_view name, std::string_view signature) {
    if (state_of_function(code, name) == FunctionState::wrong) {
        fail("{}: {} has the wrong signature. It must be\n  {}\nIf it is a helper, rename it.",
             place_of_name(code, name), name, signature);
    }
    return state_of_function(code, name) == FunctionState::right;
}

void find_user_functions(KernelCode& code) {
    code.user_shade = defines_function(code, "shade", shade_signature);
    code.user_intersect = defines_function(code, "intersect", intersect_signature);
    const bool has_shade_ray = state_of_function(code, "shade_ray") == FunctionState::right;
    code.user_shade_ray = has_shade_ray && !code.user_shade;
    if (has_shade_ray && code.user_shade)
        code.notes.emplace_back("the file has shade, so shade_ray runs only if that calls it");
    // Beside either of these, a shade_ray of another signature is a helper.
    if (code.user_shade || code.user_intersect ||
        defines_function(code, "shade_ray", shade_ray_signature))
        return;
    fail(
        "{} defines neither shade nor intersect at global scope. "
        "It needs one or more of\n  {}\n  {}\n  {}",
        code.source.name(), shade_signature, shade_ray_signature, intersect_signature);
}

Source source_for(Compiler compiler, const Job& job, Entry entry, bool pin_scratch) {
    Source source{job.kernel,
                  compiler_flags(job.variant),
                  switch_macros(job, entry, pin_scratch),
                  "#include <nancast/kernel/passes.h>\n",
                  kernel_headers(),
                  compiler};
    if (entry == Entry::passes) return source;
    if (entry == Entry::library) {
        source.flags.emplace_back("-rdc=true");
        source.prelude += linked_macro;
        source.epilogue = "#include <nancast/kernel.h>\n#include <nancast/kernel/library.h>\n";
        return source;
    }
    source.prelude += "#include <nancast/kernel.h>\n#include <nancast/kernel/user_code.h>\n";
    // The blank line ends a last line that is continued.
    source.epilogue = "\n\n#include <nancast/kernel/entry.h>\n";
    return source;
}

/// With nothing after it, and in the default variant, so that one result serves all.
Code compile_alone(Compiler compiler, Job job) {
    job.variant = {};
    job.samples = 1;
    Source source = source_for(compiler, job, Entry::user_only, false);
    source.epilogue = "\n";
    Code alone = compile(source, job.arch, Stage::ptx);
    // An unclosed brace would swallow the epilogue, and NVRTC can crash on what it then reads.
    if (alone.log.find("At end of source: error") != std::string::npos) fail_to_compile(alone, "");
    return alone;
}

/// If neither takes the file, the one that gets further into it, whose errors say more.
Compiler choose_compiler(const Job& job) {
    const std::optional<Compiler> wanted = job.kernel->compiler;
    const Code first = compile_alone(wanted.value_or(Compiler::nvrtc), job);
    if (first.compiled || wanted) return first.source.compiler;
    const bool lacks_header = first.log.find("open source file") != std::string::npos;
    if (find_nvccs().empty()) {
        if (lacks_header)
            fail_to_compile(first, ", and there is no nvcc, which has the host's headers");
        return Compiler::nvrtc;
    }
    const Code second = compile_alone(Compiler::nvcc, job);
    const auto error_count = [](const Code& code) {
        return std::ranges::count(parse_diagnostics(code.log), true, &Diagnostic::is_error);
    };
    // The host's preprocessor words its errors otherwise, so it may seem to have none.
    const bool gets_further =
        error_count(second) > 0 && (lacks_header || error_count(second) < error_count(first));
    return second.compiled || gets_further ? Compiler::nvcc : Compiler::nvrtc;
}

/// Under -G, nancast's own code is most of a user's kernel, so the PTX that is watched and emulated
/// gets the large functions from an optimised library. Those give the same bits only where every
/// operation is rounded. A GPU's picture has no library: calls would change what an unwritten
/// variable finds on the stack.
bool links_library(const Job& job, Entry entry, Stage stage) {
    const Variant& v = job.variant;
    return job.kernel && entry == Entry::plain && stage == Stage::ptx && v.debug &&
           !v.is_shadowed && !v.fast_intrinsics && v.prec_div && v.prec_sqrt;
}

Code compile_stage(const Job& job, Entry entry, Stage stage, bool pin_scratch) {
    Source source = kernel_source(job, entry, pin_scratch);
    if (!links_library(job, entry, stage)) return compile(source, job.arch, stage);
    source.prelude.insert(0, linked_macro);
    Code code = compile(source, job.arch, stage);
    code.library = compile_library(job);
    code.key += code.library->key;
    return code;
}

std::shared_ptr<const KernelCode> compile_afresh(const Job& job, Entry entry, Stage stage) {
    const Activity activity(fmt::format("compiling {} as {}",
                                        job.kernel ? job.kernel->name : "the built-in kernel",
                                        variant_name(job.variant)));
    KernelCode code{compile_stage(job, entry, stage, false)};
    if (!code.compiled && job.variant.scratch == Scratch::volatile_local) {
        code = {compile_stage(job, entry, stage, true),
                {"the kernel can't take a volatile array, "
                 "so scratch=volatile hides the array from the optimiser instead"}};
    }
    if (!code.compiled) {
        fail_to_compile(code, job.variant == Variant{} ? "" : " as " + variant_name(job.variant));
    }
    if (job.kernel) {
        find_user_functions(code);
        require_bodies(code);
    }
    return std::make_shared<const KernelCode>(std::move(code));
}

/// All of a job that its code depends on.
struct CodeKey {
    std::shared_ptr<const UserKernel> kernel;
    Variant variant;
    std::string arch;
    Entry entry;
    Stage stage;
    bool is_sampled, leaves_out_textures;
    SettingsWords literals{};

    bool operator==(const CodeKey&) const = default;
};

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
    static Recent<std::shared_ptr<const UserKernel>, Compiler> chosen(96);
    const Compiler compiler =
        job.kernel ? chosen.get(job.kernel, [&] { return choose_compiler(job); }) : Compiler::nvrtc;
    return source_for(compiler, job, entry, pin_scratch);
}

std::shared_ptr<const KernelCode> compile_kernel(const Job& job, Entry entry, Stage stage) {
    static Recent<CodeKey, std::shared_ptr<const KernelCode>> recent(96);
    CodeKey key{job.kernel,
                job.variant,
                job.arch,
                entry,
                Stage::cubin,
                job.samples > 1,
                leaves_out_textures(job, entry)};
    if (job.variant.params == ParamPassing::literal) key.literals = settings_words(job);
    // Code with a cubin has the PTX too.
    if (!links_library(job, entry, stage)) {
        if (auto whole = recent.find(key)) return *whole;
    }
    key.stage = stage;
    return recent.get(key, [&] { return compile_afresh(job, entry, stage); });
}

std::shared_ptr<const KernelCode> compile_library(const Job& job) {
    const Variant& v = job.variant;
    Job own;
    own.model = job.model;
    own.arch = job.arch;
    // -G contracts nothing.
    own.variant = {.fmad = false,
                   .ftz = v.ftz,
                   .arithmetic = v.arithmetic,
                   .precision = v.precision,
                   .accel = v.accel,
                   .triangle = v.triangle};
    return compile_kernel(own, Entry::library, Stage::ptx);
}

}  // namespace nancast
