#include "cli/command.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace nancast {
namespace {

std::vector<Command>& command_list() {
    static std::vector<Command> commands;
    return commands;
}

}  // namespace

std::optional<std::string> Invocation::value(std::string_view name) const {
    const std::vector<std::string> all = values(name);
    return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<std::string> Invocation::values(std::string_view name) const {
    const auto found = options.find(name);
    return found == options.end() ? std::vector<std::string>{} : found->second;
}

CommandRegistration::CommandRegistration(Command command) {
    command_list().push_back(std::move(command));
}

const std::vector<Command>& registered_commands() {
    return command_list();
}

void print_json(const nlohmann::ordered_json& object) {
    fmt::print("{}\n", object.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

void print_notes(const std::vector<std::string>& notes) {
    for (const std::string& note : notes) fmt::print(stderr, "note: {}\n", note);
}

int fail_on_status(const Request& request, U32 found) {
    return (request.fail_on.value_or(0) & found) != 0 ? 1 : 0;
}

}  // namespace nancast
