#include "programdebug/reproducer/users_code.h"

#include "base/demangle.h"
#include "base/error.h"
#include "compile/identifiers.h"
#include "diagnose/flatten.h"
#include "diagnose/flatten/excerpt.h"
#include "program/flags.h"

namespace nancast::program {
namespace {

/// The index is read by `asm`, or the optimiser would take blockIdx for a constant from there on.
constexpr std::string_view block_test = R"(
// The whole grid is launched, so that blockIdx and gridDim are true. Only one block does any work.
__device__ inline bool nancast_is_block(unsigned x, unsigned y, unsigned z) {
    uint3 own;
    asm("mov.u32 %0, %%ctaid.x; mov.u32 %1, %%ctaid.y; mov.u32 %2, %%ctaid.z;"
        : "=r"(own.x), "=r"(own.y), "=r"(own.z));
    return own.x == x && own.y == y && own.z == z;
}
)";

std::vector<Path> all_include_folders(const Sources& sources) {
    std::vector<Path> folders = sources.include_folders;
    const std::vector<std::string>& flags = sources.nvcc_flags;
    for (size_t i = 0; i < flags.size(); ++i) {
        if (!flags[i].starts_with("-I")) continue;
        folders.emplace_back(flags[i] == "-I" && i + 1 < flags.size() ? flags[i + 1]
                                                                      : flags[i].substr(2));
    }
    return folders;
}

/// The offsets just inside the bodies of the kernels that have this name.
std::vector<size_t> bodies_of(const std::string& kernel, std::string_view text) {
    const SourceOutline outline(text);
    std::vector<size_t> offsets;
    for (const SourcePiece* piece : kernels_in(outline)) {
        if (piece->names.contains(kernel)) offsets.push_back(outline.tokens[piece->body].end());
    }
    return offsets;
}

/// Calls between units are not inlined. If they were, the optimiser would fuse other operations.
std::string kept_out_of_line(std::string text, size_t from) {
    const SourceOutline outline(text);
    std::vector<size_t> offsets;
    for (const SourcePiece& piece : outline.pieces) {
        const auto has = [&](std::string_view word) { return piece.head.contains(word); };
        const size_t offset = outline.tokens[piece.tokens[0]].offset;
        if (offset >= from && piece.body != 0 && has("__device__") &&
            std::ranges::none_of(std::array{"inline", "static", "extern", "template", "constexpr",
                                            "__forceinline__", "__inline__", "__noinline__"},
                                 has))
            offsets.push_back(offset);
    }
    for (auto offset = offsets.rbegin(); offset != offsets.rend(); ++offset)
        text.insert(*offset, "__noinline__ ");
    return text;
}

/// The file that defines the kernel, and under -rdc all other CUDA files after it.
std::string flattened_units(const CaptureSubject& subject, const std::string& kernel,
                            HeaderCopies copies) {
    const Program& program = subject.run.program;
    const NvccPlan plan = plan_build(program.sources, program.variant, program.arch);
    std::vector<Path> units = plan.units;
    std::erase_if(units, [&](const Path& unit) { return !plan.is_cuda(unit); });
    const std::vector<Path> folders = all_include_folders(program.sources);
    for (Path& unit : units) {
        std::string own = flatten_files({unit}, folders, copies);
        if (bodies_of(kernel, own).empty()) continue;
        if (subject.capture->unit_files.size() == 1) return own;
        std::swap(unit, units[0]);
        return kept_out_of_line(flatten_files(units, folders, copies), own.size());
    }
    fail(
        "--repro: the kernel {} is a library's or is written by a macro, so there is no source to "
        "cut down to one block",
        kernel);
}

/// The user's macros must not rewrite the harness.
std::string undefinitions(std::string_view code, const std::set<std::string_view>& harness_words) {
    std::set<std::string_view> macros;
    const std::vector<SourceToken> tokens = source_tokens(code);
    for (size_t i = 0; i + 2 < tokens.size(); ++i) {
        if (directive_at(tokens, i) == "define" && harness_words.contains(tokens[i + 2].text))
            macros.insert(tokens[i + 2].text);
    }
    std::string text;
    for (const std::string_view macro : macros) text += fmt::format("#undef {}\n", macro);
    return text;
}

}  // namespace

std::string users_code(const CaptureSubject& subject, ptx::Dim3 block, const Harness& harness,
                       bool prunes) {
    const std::string kernel = plain_function_name(subject.capture->kernel);
    const std::string whole =
        flattened_units(subject, kernel, prunes ? HeaderCopies::first : HeaderCopies::each);
    const SourceOutline outline(whole);

    // The harness names the user's code in its first line, and otherwise after a bare `::`.
    std::set<std::string_view> roots, harness_words;
    const std::vector<SourceToken> tokens = source_tokens(harness.text);
    bool is_users = true;
    for (size_t i = 0; i < tokens.size(); ++i) {
        is_users = (is_users && tokens[i].text != ";" && tokens[i].text != "Words") ||
                   (tokens[i].text == "::" && tokens[i - 1].text == "(");
        if (tokens[i].is_word) (is_users ? roots : harness_words).insert(tokens[i].text);
    }
    for (const SourcePiece* other :
         harness.needs_vtables ? kernels_in(outline) : std::vector<const SourcePiece*>())
        roots.insert(*other->names.begin());
    std::string text = prunes ? excerpt(outline, roots) : without_main(outline);
    text += undefinitions(text, harness_words);
    if (volume(subject.capture->grid) == 1) return text;

    std::vector<size_t> bodies = bodies_of(kernel, text);
    for (auto body = bodies.rbegin(); body != bodies.rend(); ++body) {
        text.insert(
            *body,
            fmt::format("\n    if (!nancast_is_block({}, {}, {})) return; /* Added by nancast. */",
                        block.x, block.y, block.z));
    }
    return std::string(block_test) + "\n" + text;
}

std::vector<std::string> flags_without_paths(const Sources& sources) {
    std::vector<std::string> flags;
    for (const std::string& define : sources.defines)
        flags.push_back("-D" + replace_all(define, ",", "\\,"));
    const std::vector<std::string>& given = sources.nvcc_flags;
    for (size_t i = 0; i < given.size(); ++i) {
        const std::string& flag = given[i];
        const bool is_path = flag.starts_with("-I") || flag.starts_with("-L") ||
                             (flag.starts_with("-l") && flag != "-lineinfo");
        std::error_code error;
        if (is_path && flag.size() == 2) ++i;
        if (!is_path && (flag.starts_with('-') || (i > 0 && given[i - 1].ends_with("include")) ||
                         !is_regular_file(Path(flag), error)))
            flags.push_back(flag);
    }
    return flags;
}

}  // namespace nancast::program
