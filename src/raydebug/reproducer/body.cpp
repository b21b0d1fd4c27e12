#include <fmt/core.h>

#include <algorithm>

#include "base/embedded.h"
#include "compile/identifiers.h"
#include "diagnose/flatten.h"
#include "diagnose/flatten/prune.h"
#include "raycast/code/kernel_code.h"
#include "raycast/kernel/order.h"
#include "raydebug/reproducer/parts.h"

namespace nancast {

EmbeddedFiles embedded_reproducer_text();

namespace {

std::string reproducer_text(std::string_view name) {
    return std::string(embedded_contents(embedded_reproducer_text(), name));
}

std::string macro_line(std::string_view name, size_t value) {
    return fmt::format("#define NANCAST_{} {}\n", name, value);
}

std::string shortcut_macros(const ReproducedPixel& pixel, const KernelCode& code,
                            Omissions omissions) {
    const Job& job = pixel.job;
    const Mesh& mesh = job.model->mesh();
    const bool omits = omissions.absent_inputs;
    return macro_line("NO_TREE", omissions.tree) + macro_line("ONE_RAY", pixel.has_one_ray()) +
           macro_line("NO_VIEWS", omissions.views && job.samples == 1 && !code.user_shade_ray) +
           macro_line("NO_TEXTURES", omits && mesh.textures.faces.empty()) +
           macro_line("NO_AO", omits && job.ao == 0) +
           macro_line("NO_NORMALS", omits && mesh.normals.values.empty()) +
           macro_line("NO_COLORS", omits && mesh.colors.values.empty()) +
           macro_line("NO_UVS", omits && mesh.uvs.values.empty());
}

std::string entry_macros(const ReproducedPixel& pixel, const KernelCode& code) {
    const Tree& scene = pixel.scene;
    int last = 0;
    for (const LeafTriangle& leaf : scene.triangles) last = std::max(last, leaf.axes[0].id);
    return macro_line("USERS_SHADE", code.user_shade) +
           macro_line("USERS_SHADE_RAY", code.user_shade_ray) +
           macro_line("ONE_RAY", pixel.has_one_ray()) +
           macro_line("BY_NVRTC", code.source.compiler == Compiler::nvrtc) +
           macro_line("USERS_INTERSECT", code.user_intersect) +
           macro_line("NODE_COUNT", std::max<size_t>(scene.nodes.size(), 1)) +
           macro_line("TRIANGLE_COUNT", scene.triangles.size()) +
           macro_line("LAST_TRIANGLE", static_cast<size_t>(last));
}

std::string host_macros(const Job& job, const Code& code) {
    constexpr size_t usual_stack_bytes = 1024;
    return macro_line("BLOCKS", block_count(job.order(), job.region())) +
           macro_line("BLOCK_SIZE", block_size) +
           macro_line("STACK_BYTES", std::max(code.outline.stack_bytes, usual_stack_bytes));
}

std::string host_source(const ReproducedPixel& pixel) {
    const std::string values = set_values_source(pixel), main = reproducer_text("main.cuh");
    return reproducer_text("host.cuh") + "\n" +
           (values.empty() ? replace_all(main, "    set_values(module);\n", "")
                           : fmt::format("{}\nvoid set_values(CUmodule module) {{\n{}}}\n\n{}",
                                         reproducer_text("set.cuh"), values, main));
}

}  // namespace

std::string reproducer_body(const ReproducedPixel& pixel, Omissions omissions) {
    const Job& job = pixel.job;
    const std::string& users_text = pixel.users_text;
    const auto code = compile_kernel(job, Entry::plain, Stage::ptx);
    const Source& source = code->source;
    omissions.tree = omissions.tree || job.variant.accel == Accel::all_pairs;
    const std::string values = values_source(pixel, !omissions.tree);
    // The host's C library has this name too, and the macro must also rename `Scene::random`.
    const char* renaming =
        source.compiler == Compiler::nvrtc ? "#define random nancast_random\n" : "";
    const std::string whole = with_substitutes(
        flatten_own(source, renaming + source.prelude + entry_macros(pixel, *code) +
                                reproducer_text("entry.cuh")),
        flatten_own(source,
                    shortcut_macros(pixel, *code, omissions) + reproducer_text("shortcuts.cuh")));
    const std::string roots =
        "nancast::reproducer nancast_set_up nancast_reproduce NANCAST_THE_VALUES "
        "NANCAST_THE_KERNEL nancast_shade nancast_shade_ray nancast_intersect\n" +
        values + users_text;
    return fmt::format(
        "#if defined(NANCAST_THE_KERNEL)  // ---- The kernel ----\n\n{}"
        "#elif defined(NANCAST_THE_VALUES)  // ---- The values ----\n\n{}\n"
        "#elif defined(__CUDACC__)  // ---- What these need of nancast's ray caster ----\n\n{}\n"
        "#else  // ---- The program that runs it ----\n\n{}\n{}\n#endif\n",
        users_text, values, pruned(whole, roots), host_macros(job, *code), host_source(pixel));
}

std::vector<std::string> reproducer_flags(const Job& job) {
    std::vector<std::string> flags = compiler_flags(job.variant);
    flags.insert(flags.begin(), "-arch=" + job.arch);
    flags.emplace_back("--expt-relaxed-constexpr");
    if (!job.kernel) return flags;
    for (const Path& folder : job.kernel->include_folders) {
        if (is_installed(folder)) flags.push_back("-I" + folder.string());
    }
    return flags;
}

}  // namespace nancast
