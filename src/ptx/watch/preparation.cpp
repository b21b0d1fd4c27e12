#include "ptx/watch/preparation.h"

#include <algorithm>

#include "ptx/debug/inlining.h"
#include "ptx/debug/typed_copies.h"

namespace nancast::ptx {
namespace {

/// Under -G even `fmaxf` is a call, and whose call it is decides whether it hides a NaN.
void inline_library_calls(Module& module, const Conventions& conventions) {
    std::map<uint32_t, bool> is_users;
    for (const auto& [number, name] : module.files) {
        is_users[number] = conventions.kind_of_file(name) == FileKind::user;
    }
    inline_calls(module, [&](const Function& callee) {
        const auto is_users_line = [&](const Instruction& instruction) {
            return instruction.location != no_index &&
                   is_users[module.locations[instruction.location].file];
        };
        return std::ranges::none_of(callee.body, is_users_line);
    });
}

}  // namespace

Preparation::Preparation(Module& module, const Conventions& conventions) : debug(module) {
    type_copies(module, debug);
    if (module.is_debug()) inline_library_calls(module, conventions);
    if (!conventions.only_kernel.empty()) keep_only(module, conventions.only_kernel);
    module.sections.clear();
    contexts = Contexts(module, conventions);
}

}  // namespace nancast::ptx
