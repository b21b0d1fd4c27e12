#include "support/process.h"

#include <sys/wait.h>

#include <cstdlib>

#include "base/text.h"
#include "support/files.h"

namespace nancast::test {

namespace {

std::string without_notices(std::string text) {
    for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find('\n', start), text.size() - 1) + 1;
        if (text.compare(start, 9, "working: ") == 0) {
            text.erase(start, end - start);
        } else {
            start = end;
        }
    }
    return text;
}

}  // namespace

Outcome run_program(const std::vector<std::string>& words) {
    const ScratchFolder folder;
    std::string command = "exec";
    for (const std::string& word : words) command += " " + shell_quote(word);
    command += " </dev/null >" + shell_quote(folder / "out") + " 2>" + shell_quote(folder / "err");
    const int status = std::system(command.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            read_file(folder / "out"), without_notices(read_file(folder / "err"))};
}

Path nancast_program() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "nancast";
}

Outcome run_nancast(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), nancast_program());
    return run_program(arguments);
}

}  // namespace nancast::test
