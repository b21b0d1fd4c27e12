#include "cli/kernel_output.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace nancast {

nlohmann::ordered_json kernel_json(const KernelReport& report) {
    nlohmann::ordered_json warnings = nlohmann::ordered_json::array();
    for (const Diagnostic& warning : report.warnings) {
        warnings.push_back({{"file", warning.file},
                            {"line", warning.line},
                            {"number", warning.number},
                            {"message", warning.message}});
    }
    return {{"functions", report.functions}, {"warnings", warnings}};
}

void print_warnings(const KernelReport& report) {
    for (const Diagnostic& warning : report.warnings) fmt::print(stderr, "{}\n", warning.text());
}

}  // namespace nancast
