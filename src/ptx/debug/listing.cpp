#include "ptx/debug/listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/demangle.h"

namespace nancast::ptx {
namespace {

constexpr std::string_view listing_suffix = " (PTX)";

}  // namespace

std::map<std::string, std::string> add_listings(Module& module) {
    std::map<std::string, std::string> texts;
    const bool has_lines = !module.files.empty();
    const auto has_line = [](const Instruction& step) { return step.location != no_index; };
    for (Function& function : module.functions) {
        // Code that has lines calls the math library's functions, which never do.
        if (!function.is_defined || (has_lines && !function.is_kernel) ||
            std::ranges::any_of(function.body, has_line))
            continue;
        std::string name = fmt::format("{}{}", plain_function_name(function.name), listing_suffix);
        if (texts.contains(name)) name = fmt::format("{}{}", function.name, listing_suffix);
        const uint32_t file = module.files.empty() ? 1 : module.files.rbegin()->first + 1;
        module.files[file] = name;
        std::string& text = texts[name];
        for (uint32_t line = 1; Instruction & instruction : function.body) {
            std::string statement = print(module, function, instruction);
            std::ranges::replace(statement, '\n', ' ');
            text += statement + "\n";
            instruction.location = static_cast<uint32_t>(module.locations.size());
            module.locations.push_back({file, line++, 0, no_index, "", ""});
        }
    }
    return texts;
}

bool is_listing(std::string_view file) {
    return file.ends_with(listing_suffix);
}

}  // namespace nancast::ptx
