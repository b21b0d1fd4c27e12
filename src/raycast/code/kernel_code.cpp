#include "raycast/code/kernel_code.h"

#include <bit>

#include "base/error.h"
#include "base/recent.h"

namespace nancast {
namespace {

constexpr std::string_view shade_signature =
    "__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene)";
constexpr std::string_view intersect_signature =
    "__device__ bool intersect(const nancast::Ray& ray, const nancast::Triangle& tri, "
    "nancast::Hit& hit)";

/// Reads the `user::State` that kernel/entry.h leaves in a variable.
bool defines_function(const Code& code, std::string_view name, std::string_view signature) {
    constexpr int right = 2, wrong = 3;
    const auto found = code.outline.first_bytes.find(fmt::format("nancast_{}_state", name));
    const int state = found == code.outline.first_bytes.end() ? 0 : found->second;
    if (state == wrong) {
        fail("{}: {} has the wrong signature. It must be\n  {}\nIf it is a helper, rename it.",
             place_of_name(code, name), name, signature);
    }
    return state == right;
}

void find_user_functions(KernelCode& code) {
    code.user_shade = defines_function(code, "shade", shade_signature);
    code.user_intersect = defines_function(code, "intersect", intersect_signature);
    if (!code.user_shade && !code.user_intersect) {
        fail(
            "{} defines neither shade nor intersect at global scope. "
            "It needs either or both of\n  {}\n  {}",
            code.source.name(), shade_signature, intersect_signature);
    }
}

/// Compiles the user's file with nothing after it. An unclosed brace would swallow the epilogue,
/// and NVRTC can crash on what it then reads. One result serves every variant.
void require_complete_file(Job job) {
    job.variant = {};
    Source source = kernel_source(job, Entry::user_only);
    source.epilogue = "\n";
    const Code alone = compile(source, job.arch, Stage::ptx);
    if (alone.log.find("At end of source: error") != std::string::npos) fail_to_compile(alone, "");
}

std::shared_ptr<const KernelCode> compile_afresh(const Job& job, Entry entry, Stage stage) {
    if (job.kernel) require_complete_file(job);
    KernelCode code{compile(kernel_source(job, entry), job.arch, stage)};
    if (!code.compiled && job.variant.scratch == Scratch::volatile_local) {
        code = {compile(kernel_source(job, entry, true), job.arch, stage),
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
    std::array<char, sizeof(FrameSettings)> literals{};

    bool operator==(const CodeKey&) const = default;
};

}  // namespace

std::shared_ptr<const KernelCode> compile_kernel(const Job& job, Entry entry, Stage stage) {
    static Recent<CodeKey, std::shared_ptr<const KernelCode>> recent(96);
    CodeKey key{job.kernel, job.variant, job.arch, entry, Stage::cubin};
    if (job.variant.params == ParamPassing::literal) {
        key.literals = std::bit_cast<decltype(key.literals)>(frame_settings(job));
    }
    // Code with a cubin has the PTX too.
    if (auto whole = recent.find(key)) return *whole;
    key.stage = stage;
    return recent.get(key, [&] { return compile_afresh(job, entry, stage); });
}

}  // namespace nancast
