#include "compile/code.h"

#include <algorithm>

#include "base/hash.h"
#include "base/recent.h"
#include "base/text.h"
#include "compile/includes.h"
#include "compile/line_ends.h"
#include "compile/nvcc_kernel.h"
#include "ptx/contraction.h"
#include "ptx/link.h"

namespace nancast {
namespace {

cuda::NvrtcInput nvrtc_input(const Source& source, const Includes& includes) {
    cuda::NvrtcInput input{
        {source.name(), (source.user ? source.user->text : "") + source.epilogue},
        {source.headers.begin(), source.headers.end()},
        source.flags};
    input.headers.push_back({Source::prelude_name, source.preamble()});
    input.options.insert(input.options.end(),
                         {"-default-device", std::string("--pre-include=") + Source::prelude_name});
    if (!source.user) return input;

    // A header in memory would hide a user's own "math.h".
    for (const cuda::SourceFile& header : stand_in_headers()) {
        if (std::ranges::count(includes.spellings, header.name) == 0)
            input.headers.push_back(header);
    }
    for (const auto& folders : {source.user->include_folders, cuda::toolkit_include_folders()}) {
        for (const Path& folder : folders) input.options.push_back("-I" + folder.string());
    }
    return input;
}

Includes includes_of(const Source& source) {
    return source.user ? find_includes(*source.user) : Includes{};
}

/// Fills the code's key and what the compiler gave.
void compile_with_nvrtc(Code& code, const Includes& includes, Stage stage) {
    const Source& source = code.source;
    const std::string& arch = code.arch;
    cuda::NvrtcInput input = nvrtc_input(source, includes);
    code.key = cache_key(input, arch + includes.digest);

    const DiskCache cache;
    const std::string own_key = stage == Stage::cubin ? code.key : code.key + "-ptx";
    const auto find_in = [&](const DiskCache& place) {
        std::optional<CompilerOutput> found = place.find(own_key);
        // An entry with a cubin has the PTX too.
        if (!found && stage == Stage::ptx) found = place.find(code.key);
        return found;
    };
    std::optional<CompilerOutput> output = find_in(cache);
    if (!output && !source.user) output = find_in(DiskCache(DiskCache::shipped_folder()));
    CompilerOutput& own = code;
    if (output) {
        own = std::move(*output);
        return;
    }
    for (const Path& header : includes.files) require_line_feeds(header);
    const bool stops_at_ptx = stage == Stage::ptx && arch.starts_with("sm_");
    input.options.push_back("-arch=" + (stops_at_ptx ? "compute_" + arch.substr(3) : arch));
    std::error_code no_folder;
    own = {cuda::run_nvrtc(input), std::filesystem::current_path(no_folder)};
    // A header saved while the compiler ran leaves an output that is not the key's.
    const bool fits_key = includes.complete && includes_of(source).digest == includes.digest;
    if (!fits_key) code.key = content_hash(code.ptx);
    if (code.compiled && source.user) code.outline = outline_of(*code.module());
    if (fits_key) cache.store(own_key, own);
}

}  // namespace

Outline outline_of(const ptx::Module& module) {
    Outline outline;
    for (const ptx::Variable& variable : module.variables) {
        if (variable.space != ptx::Space::shared)
            outline.variables[variable.name] = !variable.bytes.empty();
        if (variable.is_array || variable.bytes.empty()) continue;
        outline.first_bytes[variable.name] = variable.bytes[0];
    }
    size_t locals = 0;
    bool calls = false;
    for (const ptx::Function& function : module.functions) {
        if (function.linkage == ".extern") outline.extern_functions.push_back(function.name);
        calls =
            calls || std::ranges::count(function.body, ptx::Op::call, &ptx::Instruction::op) > 0;
        for (const ptx::Variable& variable : function.variables) {
            if (variable.space == ptx::Space::local) locals += variable.size();
        }
    }
    outline.stack_bytes = calls ? locals + 4096 : 0;
    return outline;
}

std::shared_ptr<const Code> Code::of_ptx(std::string ptx, std::string cubin) {
    auto code = std::make_shared<Code>();
    code->compiled = true;
    code->key = content_hash(ptx + cubin);
    code->ptx = std::move(ptx);
    code->cubin = std::move(cubin);
    return code;
}

void Code::take_warnings_from_log() {
    for (Diagnostic& found : parse_diagnostics(log)) {
        if (!found.file.empty() && source.owner_of(found.file) != FileOwner::user) continue;
        if (!found.file.empty() && source.program)
            found.file = given_name(Path(folder) / found.file);
        warnings.push_back(std::move(found));
    }
}

/// A compiler puts its working folder before each relative name in a line table. This takes it off.
std::string Code::given_name(const Path& file) const {
    const Path main_file = source.name(), normal = file.lexically_normal();
    if (normal == (folder / main_file).lexically_normal()) return main_file;
    if (source.program) {
        for (const Path& given : source.program->files) {
            if (normal == (folder / given).lexically_normal()) return given;
        }
    }
    const std::string prefix = Path(folder) / "";
    if (!file.native().starts_with(prefix)) return normal;
    if (source.owner_of(normal.native()) == FileOwner::library) return normal;
    const std::string relative = Path(file.native().substr(prefix.size())).lexically_normal();
    const bool is_users = source.owner_of(relative) == FileOwner::user;
    return is_users && main_file.is_absolute() ? normal.native() : relative;
}

std::shared_ptr<const ptx::Module> Code::module() const {
    // Only for those who ask one after another: a -G module takes tens of megabytes.
    static Recent<std::string, std::shared_ptr<const ptx::Module>> parsed(4);
    if (rewritten) return rewritten;
    return parsed.get(key, [&] {
        ptx::Module module = ptx::parse(ptx);
        for (auto& [number, name] : module.files) {
            if (!folder.empty()) name = given_name(name);
        }
        if (library) {
            // The linker would not call the two together a -G module.
            const std::string target = module.target;
            std::vector<ptx::Module> units;
            units.push_back(*library->module());
            units.push_back(std::move(module));
            module = ptx::link(std::move(units));
            module.target = target;
        }
        return std::make_shared<const ptx::Module>(std::move(module));
    });
}

ptx::Module Code::contracted_module() const {
    ptx::Module contracted = *module();
    if (!rewritten) ptx::contract(contracted);
    return contracted;
}

std::shared_ptr<const Code> Code::rewrite(ptx::Module module, std::string_view label) const {
    auto code = std::make_shared<Code>();
    code->compiled = true;
    code->key = key + " " + std::string(label);
    code->arch = arch;
    code->source = source;
    code->warnings = warnings;
    code->outline = outline;
    code->rewritten = std::make_shared<const ptx::Module>(std::move(module));
    return code;
}

Code compile(const Source& source, const std::string& arch, Stage stage) {
    const Includes includes = includes_of(source);
    Code code;
    code.arch = arch;
    code.source = source;
    code.included_files = includes.files;
    if (source.compiler == Compiler::nvcc) {
        static_cast<CompilerOutput&>(code) = compile_with_nvcc(source, arch, stage);
        // ptxas is told by a flag, and not by the PTX, whether to contract.
        code.key = cache_key({code.ptx, join(source.flags, " "), source.user->text});
    } else {
        compile_with_nvrtc(code, includes, stage);
    }
    code.take_warnings_from_log();
    return code;
}

}  // namespace nancast
