#include "program/flags.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>

#include "base/error.h"
#include "base/inputs.h"
#include "compile/identifiers.h"
#include "compile/nvcc.h"

namespace nancast::program {
namespace {

using FlagList = std::vector<std::string>;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
}

/// One name for all the spellings of an option: "fmad" for --fmad=false. Empty for any other word.
std::string option_of(std::string_view flag) {
    const size_t start = flag.find_first_not_of('-');
    if (start == 0 || start == flag.npos) return "";
    const std::string_view name = flag.substr(start, flag.find('=') - start);
    if (is_among(name, {"gpu-architecture", "gencode", "generate-code"})) return "arch";
    if (name == "device-debug") return "G";
    if (name == "generate-line-info") return "lineinfo";
    return std::string(name);
}

/// Whether the next word is a value, which may itself look like a flag or a source file.
bool takes_free_text(std::string_view flag) {
    return flag.find('=') == flag.npos &&
           (flag.starts_with("-X") || flag.ends_with("-options") ||
            is_among(flag, {"-include", "--pre-include", "-I", "-L", "-D", "-l"}));
}

bool is_source_name(const Path& file) {
    return is_among(file.extension().native(), {".cu", ".c", ".cc", ".cpp", ".cxx"});
}

bool is_linked_name(const Path& file) {
    return is_among(file.extension().native(), {".o", ".a", ".so"}) ||
           file.filename().native().find(".so.") != std::string::npos;
}

void add_input(NvccPlan& plan, const Path& file) {
    std::error_code error;
    if (is_directory(file, error)) fail("cannot read {}: it is a folder", file.string());
    if (access(file.c_str(), R_OK) != 0) {
        fail("cannot read {}: {}", file.string(), std::strerror(errno));
    }
    note_input(file);
    (is_linked_name(file) ? plan.linked : plan.units).push_back(file);
}

/// Sorts the user's words into `plan`, and returns the options that they set.
std::set<std::string> add_users_flags(NvccPlan& plan, const FlagList& words) {
    std::set<std::string> options;
    for (size_t i = 0; i < words.size(); ++i) {
        const std::string option = option_of(words[i]);
        if (option.empty() && (is_source_name(words[i]) || is_linked_name(words[i]))) {
            add_input(plan, words[i]);
            continue;
        }
        if (is_among(option, {"o", "output-file", "c", "compile", "dc", "device-c", "dw", "E", "M",
                              "ptx", "cubin", "fatbin", "lib", "shared", "run"})) {
            fail("--nvcc-flag {}: nancast builds and runs the whole program itself{}", words[i],
                 is_among(option, {"dc", "device-c"}) ? "; give -rdc=true instead" : "");
        }
        options.insert(option);
        FlagList flag{words[i]};
        if ((takes_free_text(words[i]) || is_among(words[i], {"-x", "--x"})) &&
            i + 1 < words.size())
            flag.push_back(words[++i]);
        plan.compile_flags.insert(plan.compile_flags.end(), flag.begin(), flag.end());
        // At the link, -x would make sources of the object files.
        if (option == "x")
            plan.all_cuda = flag.back().ends_with("cu");
        else
            plan.link_flags.insert(plan.link_flags.end(), flag.begin(), flag.end());
    }
    return options;
}

/// Where the program finds libcudart and its like when it runs.
FlagList run_path_flags() {
    const Path folder = runtime_folder(nvcc_path());
    // nvcc hands these words to a shell.
    return folder.empty() ? FlagList{}
                          : FlagList{"-Xlinker", fmt::format("\"-rpath={}\"", folder.string())};
}

}  // namespace

FlagList variant_flags(const Variant& variant) {
    for (const Switch& row : switches()) {
        if (row.is_compiler_flag || row.get(variant) == 0) continue;
        fail("the switch {} is the ray caster's, and means nothing to a program",
             row.setting_in(variant));
    }
    FlagList flags = compiler_flags(variant);
    const FlagList defaults = compiler_flags({});
    std::erase_if(flags, [&](const std::string& flag) {
        // A default that is spelled out would undo part of a user's --use_fast_math.
        const bool is_needless = !variant.fast_intrinsics && flag.starts_with("--") &&
                                 std::ranges::count(defaults, flag) > 0;
        return is_needless || option_of(flag) == "std";
    });
    return flags;
}

NvccPlan plan_again(const NvccCall& call, const Variant& variant) {
    NvccPlan plan;
    plan.folder = call.folder;
    // The call has its wrappers and its seed already.
    plan.wraps_math = plan.seeds_names = false;
    const FlagList& words = call.arguments;
    for (size_t i = 0; i < words.size(); ++i) {
        const std::string option = option_of(words[i]);
        const bool names_output = is_among(
            option, {"o", "output-file", "odir", "output-directory", "MF", "dependency-output",
                     "MT", "dependency-target-name", "keep-dir", "arch", "code", "gpu-code"});
        const bool chooses_steps =
            is_among(option, {"c", "compile", "lib", "shared", "run", "dlto", "MD", "MMD", "MP",
                              "generate-dependencies-with-compile",
                              "generate-nonsystem-dependencies-with-compile", "lineinfo"});
        if (names_output) {
            i += words[i].find('=') == std::string::npos ? 1 : 0;
        } else if (option.empty() && is_source_name(words[i])) {
            plan.units.emplace_back(words[i]);
        } else if (is_among(option, {"dc", "device-c"})) {
            plan.compile_flags.emplace_back("-rdc=true");
        } else if (!chooses_steps && !(option.empty() && is_linked_name(words[i]))) {
            plan.all_cuda = plan.all_cuda || option == "x";
            plan.compile_flags.push_back(words[i]);
            if (takes_free_text(words[i]) && i + 1 < words.size())
                plan.compile_flags.push_back(words[++i]);
        }
    }
    for (std::string& flag : variant_flags(variant)) plan.compile_flags.push_back(std::move(flag));
    if (variant.fast_intrinsics) plan.compile_flags.emplace_back(fast_intrinsics_flag);
    plan.compile_flags.push_back("-arch=" + call.arch);
    return plan;
}

NvccPlan plan_build(const Sources& sources, const Variant& variant, const std::string& arch) {
    FlagList own = variant_flags(variant);
    own.insert(own.end(), {"-arch=" + arch, "-g", "-cudart=shared"});
    NvccPlan plan;
    for (const Path& file : sources.files) add_input(plan, file);
    std::set<std::string> users = add_users_flags(plan, sources.nvcc_flags);
    if (plan.units.empty() && plan.linked.empty()) fail("there is no file to build a program of");
    for (const std::string& flag : nvcc_environment_flags()) users.insert(option_of(flag));
    // -G has lines of its own, and nvcc warns of the two together.
    if (users.contains("G")) users.insert("lineinfo");
    if (variant.debug) {
        for (FlagList* flags : {&plan.compile_flags, &plan.link_flags})
            std::erase_if(*flags, [](const auto& flag) { return option_of(flag) == "lineinfo"; });
    }

    std::erase_if(own, [&](const std::string& flag) { return users.contains(option_of(flag)); });
    const FlagList run_path = run_path_flags();
    plan.link_flags.insert(plan.link_flags.begin(), own.begin(), own.end());
    plan.link_flags.insert(plan.link_flags.end(), run_path.begin(), run_path.end());

    if (variant.fast_intrinsics || users.contains("use_fast_math"))
        own.emplace_back(fast_intrinsics_flag);
    // A file of options may ask for fast math unseen, and the wrappers would then change the code.
    plan.wraps_math = !users.contains("optf") && !users.contains("options-file");
    plan.seeds_names = !users.contains("frandom-seed") && nvcc_has_option("--frandom-seed");
    for (const Path& folder : sources.include_folders) own.push_back("-I" + folder.string());
    for (const std::string& define : sources.defines) {
        // nvcc would split the macro at a comma.
        own.push_back("-D" + replace_all(define, ",", "\\,"));
    }
    plan.compile_flags.insert(plan.compile_flags.begin(), own.begin(), own.end());
    return plan;
}

}  // namespace nancast::program
