#include "diagnose/flatten/nvcc.h"

#include "base/error.h"
#include "base/text.h"
#include "compile/nvcc.h"

namespace nancast {
namespace {

/// The host's preprocessor words its errors otherwise than nvcc does.
std::string first_nvcc_error(std::string_view log) {
    for (const std::string_view line : split(log, '\n')) {
        for (const std::string_view word : {"error: ", "error #", "fatal "}) {
            const size_t colon = line.find(": ", line.find(word));
            if (colon != line.npos) return std::string(trim(line.substr(colon + 2)));
        }
    }
    return std::string(trim(log.substr(0, log.find('\n'))));
}

}  // namespace

std::optional<NvccOutput> try_nvcc(const std::string& text, const std::vector<std::string>& flags) {
    if (find_nvccs().empty()) return std::nullopt;
    try {
        const TemporaryFolder folder;
        write_file(folder.path() / "trial.cu", text);
        std::vector<std::string> arguments{"-ptx", "trial.cu"};
        arguments.insert(arguments.end(), flags.begin(), flags.end());
        const NvccRun run = run_nvcc(arguments, folder.path());
        if (!run.succeeded) return NvccOutput{"", first_nvcc_error(run.log + run.output)};
        return NvccOutput{read_file(folder.path() / "trial.ptx"), ""};
    } catch (const Error&) {
        // With no temporary folder, NVRTC can still try it.
        return std::nullopt;
    }
}

}  // namespace nancast
