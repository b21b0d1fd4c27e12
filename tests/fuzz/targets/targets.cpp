#include "fuzz/targets/targets.h"

#include "base/error.h"

namespace nancast::test {

std::vector<FuzzTarget> fuzz_targets() {
    std::vector<FuzzTarget> all;
    for (const auto& group : {mesh_fuzz_targets(), image_fuzz_targets(), ptx_fuzz_targets(),
                              suite_fuzz_targets(), program_fuzz_targets()}) {
        all.insert(all.end(), group.begin(), group.end());
    }
    return all;
}

bool accepts(const FuzzTarget& target, std::string_view input) {
    try {
        target.run(input);
        return true;
    } catch (const Error& error) {
        const std::string message = error.what();
        check_property(!message.empty() && message.find('\n') == std::string::npos,
                       "an error is one line: " + message);
        return false;
    }
}

void check_property(bool holds, const std::string& property) {
    if (!holds) throw std::logic_error("broken: " + property);
}

}  // namespace nancast::test
