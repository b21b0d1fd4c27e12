#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <sstream>

#include "base/activity.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/programs.h"
#include "cli/streams.h"
#include "image/decode.h"
#include "raycast/device.h"
#include "raycast/request/options.h"

namespace nancast {
namespace {

constexpr std::string_view overview_examples =
    "nancast                                     look at the demo scene\n"
    "nancast render mesh.ply --ao 8 -o mesh.png  one picture, with no display\n"
    "nancast explain tracer.cu                   where a program's NaNs come from\n"
    "nancast explain --example unwritten-cross   where a NaN comes from\n"
    "nancast compare mesh.ply --kernel mine.cu   which compiler switch makes it\n"
    "nancast COMMAND --help                      a command's options";

std::string examples_footer(std::string_view examples) {
    std::string footer = "Examples:";
    for (const std::string_view line : split(trim(examples), '\n'))
        footer += fmt::format("\n  {}", line);
    return footer;
}

std::vector<const RequestOption*> shared_options_of(const Command& command) {
    std::vector<const RequestOption*> options;
    for (const RequestOption& option : request_options()) {
        const bool is_for_reading =
            option.name == "skip-bad" || option.name == "allow-outside" || option.name == "example";
        if (command.shared == SharedOptions::all ||
            (command.shared == SharedOptions::reading && is_for_reading))
            options.push_back(&option);
    }
    return options;
}

template <class Option>
CLI::Option* declare(CLI::App& app, const Option& option) {
    const std::string names = option.letter != 0
                                  ? fmt::format("-{},--{}", option.letter, option.name)
                                  : fmt::format("--{}", option.name);
    const std::string help(option.help);
    if (option.value.empty()) return app.add_flag(names, help)->disable_flag_override();
    return app.add_option(names, help)->type_name(std::string(option.value))->take_all();
}

void declare_command(CLI::App& program, const Command& command) {
    CLI::App& app =
        *program.add_subcommand(std::string(command.name), std::string(command.summary));
    app.footer(examples_footer(command.examples));
    if (const auto& [name, help] = command.operand; !name.empty()) {
        CLI::Option* operand = app.add_option(std::string(name))->description(std::string(help));
        if (command.run_program) operand->expected(0, -1)->allow_extra_args();
    }
    for (const CommandOption& option : command.options) {
        CLI::Option* declared = declare(app, option);
        if (option.takes_many) declared->expected(1, -1)->allow_extra_args();
    }
    app.add_flag("--json")->description(
        "Print one JSON object, and nothing else, on standard output");
    for (const CommandOption& option : command.program_options)
        declare(app, option)->group("Options for a program");
    for (const RequestOption* option : shared_options_of(command))
        declare(app, *option)->group("Shared options");
}

/// `after_dashes` are the words after `--`, for a command that takes a program.
int run_command(const Command& command, const CLI::App& app,
                const std::vector<std::string>& after_dashes) {
    const auto given = [&](std::string_view name) {
        const CLI::Option* option = app.get_option_no_throw(fmt::format("--{}", name));
        return option != nullptr ? option->results() : std::vector<std::string>();
    };
    // Never freed: see `main`.
    static Workspace& workspace = *new Workspace(make_device);
    Invocation invocation{workspace, {}, {}, !given("json").empty()};
    invocation.values = given;
    const std::string operand_name(command.operand.name);
    std::vector<std::string> operands;
    if (!operand_name.empty()) operands = app.get_option(operand_name)->results();
    for (const RequestOption* option : shared_options_of(command)) {
        try {
            for (const std::string& text : given(option->name))
                option->set(invocation.request, option->value.empty() ? "true" : text);
        } catch (const Error& error) {
            fail("--{}: {}", option->name, error.what());
        }
    }
    if (command.takes_images && std::ranges::any_of(operands, is_image_file)) {
        invocation.sources.assign(operands.begin(), operands.end());
        return command.run(invocation);
    }
    if (command.run_program) sort_operands(invocation, operands, after_dashes);
    if (invocation.is_program) return command.run_program(invocation);

    for (const CommandOption& option : command.program_options) {
        if (invocation.has(option.name))
            fail("--{} is for a program, and none was given", option.name);
    }
    for (const std::string& operand : operands) {
        if (operand.empty()) fail("{} is empty", operand_name);
        invocation.request.mesh = invocation.operand = operand;
    }
    note_inputs_of(invocation.request);
    return command.run(invocation);
}

int parse_and_run(std::vector<std::string> words) {
    CLI::App program(
        "nancast ray-casts a mesh with a CUDA kernel, "
        "shows the pixels that make NaN, and says why.",
        "nancast");
    program.set_version_flag("--version", fmt::format("nancast {}", version()));
    program.footer(examples_footer(overview_examples));
    program.require_subcommand(0, 1);
    std::vector<Command> commands = registered_commands();
    std::ranges::sort(commands, {}, &Command::name);
    std::vector<std::string> names;
    for (const Command& command : commands) {
        declare_command(program, command);
        names.emplace_back(command.name);
    }

    if (words.empty()) words = {"view"};
    const auto command = std::ranges::find(commands, words[0], &Command::name);
    if (command == commands.end() && words[0] != "--help" && words[0] != "-h" &&
        words[0] != "--version") {
        fail("'{}' is not a command; the commands are {}", words[0], join(names, ", "));
    }
    std::vector<std::string> after_dashes;
    if (const auto dashes = std::ranges::find(words, "--");
        command != commands.end() && command->run_program && dashes != words.end()) {
        after_dashes.assign(dashes + 1, words.end());
        words.erase(dashes, words.end());
    }
    try {
        program.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::Success& request) {
        // Not `std::cout`, which goes round the guarded stream.
        std::ostringstream text;
        const int status = program.exit(request, text);
        fmt::print("{}", text.str());
        return status;
    } catch (const CLI::ParseError& error) {
        fail("{}; see `nancast {} --help`", error.what(), words[0]);
    }
    return run_command(*command, *program.get_subcommand(words[0]), after_dashes);
}

int report_failure(const char* message, int status) {
    std::fprintf(stderr, "nancast: %s\n", message);
    return status;
}

int exit_status_of(int count, char** arguments) {
    try {
        guard_standard_streams();
        install_interrupt_handler();
        Activity::report_waits();
        const int status = parse_and_run({arguments + 1, arguments + count});
        const int error = standard_output_error();
        // A reader that has had enough, such as `head`, is owed no message.
        if (error == EPIPE) return 128 + SIGPIPE;
        if (error != 0) fail("can't write to standard output: {}", std::strerror(error));
        return status;
    } catch (const Error& error) {
        return report_failure(error.what(), error.exit_status());
    } catch (const std::bad_alloc&) {
        return report_failure("out of memory: try a smaller --size or mesh", 2);
    } catch (const std::exception& error) {
        return report_failure(error.what(), 2);
    }
}

}  // namespace
}  // namespace nancast

int main(int count, char** arguments) {
    const int status = nancast::exit_status_of(count, arguments);
    std::fflush(nullptr);
    // Tearing down is slow, and would wait for a kernel that ran past its timeout.
    nancast::exit_at_once(status);
}
