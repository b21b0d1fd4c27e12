#include "golden/program_request.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "cuda/card.h"

namespace nancast {

bool fits_programs(const RequestOption& option) {
    constexpr std::string_view shared[] = {"size",    "include",      "define", "example",
                                           "variant", "device",       "arch",   "timeout",
                                           "show",    "no-highlight", "fail-on"};
    return std::ranges::count(shared, option.name) > 0;
}

std::vector<std::string> choose_device(const Request& request, program::Program& program) {
    std::vector<std::string> notes;
    if (request.device != DeviceKind::emulator) {
        try {
            program.arch = cuda::card().arch;
            program.on_gpu = true;
        } catch (const Error& error) {
            if (request.device) throw;
            if (cuda::has_unusable_card())
                notes.push_back(std::string("the GPU is not used: ") + error.what());
        }
    }
    if (request.arch.empty()) return notes;
    if (program.on_gpu && !request.device && !gpu_executor().can_run(request.arch)) {
        notes.push_back(fmt::format("the GPU is not used: it is {}, and can't run code for {}",
                                    program.arch, request.arch));
        program.on_gpu = false;
    }
    program.arch = request.arch;
    return notes;
}

uint64_t parse_launch(std::string_view text) {
    const std::optional<uint64_t> number = text_as<uint64_t>(text);
    if (!number) fail("'{}' is not a launch's number, from 0", text);
    return *number;
}

program::PictureRequest parse_buffer(std::string_view text) {
    const size_t colon = text.rfind(':');
    if (colon == 0 || colon == text.npos || colon + 1 == text.size())
        fail("'{}' is not KERNEL:ARG, such as render:pixels or render:0", text);
    return {std::string(text.substr(0, colon)), std::string(text.substr(colon + 1))};
}

std::string program_words(const Request& request, const ProgramRequest& program) {
    std::vector<std::string> words = command_words(request);
    for (const Path& file : program.files)
        words.push_back(file.string().starts_with('-') ? "." / file : file);
    for (const std::string& flag : program.nvcc_flags) words.push_back("--nvcc-flag=" + flag);
    const auto add = [&](const char* option, const std::string& text) {
        if (!text.empty()) words.insert(words.end(), {option, text});
    };
    add("--only", program.only);
    add("--launch", program.launch);
    add("--buffer", program.buffer);
    add("--format", program.format);
    if (!program.arguments.empty()) words.emplace_back("--");
    words.insert(words.end(), program.arguments.begin(), program.arguments.end());
    std::ranges::transform(words, words.begin(), shell_quote);
    return join(words, " ");
}

}  // namespace nancast
