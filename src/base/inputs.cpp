#include "base/inputs.h"

#include <mutex>
#include <utility>

#include "base/error.h"

namespace nancast {
namespace {

struct NotedInputs {
    std::mutex mutex;
    /// Paths and not inode numbers, which change at an editor's every save and are used again.
    std::set<std::string> paths;
};

NotedInputs& noted_inputs() {
    // Never freed, since a thread may still be reading when the process ends.
    static NotedInputs& inputs = *new NotedInputs;
    return inputs;
}

}  // namespace

void note_input(const Path& path) {
    const std::lock_guard lock(noted_inputs().mutex);
    noted_inputs().paths.insert(path);
}

std::set<std::string> take_inputs() {
    const std::lock_guard lock(noted_inputs().mutex);
    return std::exchange(noted_inputs().paths, {});
}

void require_not_input(const Path& output, std::string_view spared_extension) {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(output, absent)) return;
    const std::lock_guard lock(noted_inputs().mutex);
    for (const std::string& input : noted_inputs().paths) {
        if (!spared_extension.empty() && input.ends_with(spared_extension)) continue;
        if (std::filesystem::equivalent(output, input, absent)) {
            fail("cannot write {}: that would overwrite the input {}", output.string(), input);
        }
    }
}

void write_output(const Path& path, std::string_view contents) {
    require_not_input(path);
    write_file(path, contents);
}

}  // namespace nancast
