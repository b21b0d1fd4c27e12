// What a command declares, and what it is handed. Only main.cpp sees the parser's library.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/inputs.h"
#include "raycast/code/kernel_report.h"
#include "raycast/request/option_values.h"
#include "raycast/request/options.h"
#include "raycast/request/workspace.h"
#include "raydebug/frames.h"

namespace nancast {

using Json = nlohmann::ordered_json;

struct CommandOption {
    std::string_view name;   ///< "output" is `--output`.
    char letter;             ///< 'o' for `-o`, or 0.
    std::string_view value;  ///< "FILE"; empty for a flag.
    std::string_view help;
    bool takes_many = false;
};

struct Invocation {
    Workspace& workspace;
    Request request;      ///< The shared options, and the operand as its mesh.
    std::string operand;  ///< Empty if there was none.
    bool json = false;
    /// If the subject is a program: its sources or its capture, or none for an example or a
    /// command; and the words after `--`.
    bool is_program = false;
    std::vector<Path> sources{};
    std::vector<std::string> arguments{};

    /// What was given for an option, by its name; nothing, if the command has none of that name.
    std::function<std::vector<std::string>(std::string_view name)> values{};

    bool has(std::string_view name) const { return !values(name).empty(); }
    std::optional<std::string> value(std::string_view name) const {
        return has(name) ? std::optional(values(name).back()) : std::nullopt;
    }

    /// `parse` fails with the cause alone, and this puts the option's name before it.
    template <class Parse>
    auto parsed(std::string_view name, Parse parse) const -> std::optional<decltype(parse(""))> {
        const std::optional<std::string> text = value(name);
        try {
            return text ? std::optional(parse(*text)) : std::nullopt;
        } catch (const Error& error) {
            fail("--{}: {}", name, error.what());
        }
    }
};

enum class SharedOptions { none, reading, all };

struct CommandOperand {
    std::string_view name;  ///< "SUITE"; empty if the command takes none.
    std::string_view help;
};

constexpr CommandOperand mesh_operand{"MESH",
                                      "OBJ, PLY, STL, glTF or GLB; the demo scene without one"};
constexpr CommandOperand subject_operand{"MESH",
                                         "OBJ, PLY, STL, glTF or GLB; a CUDA program's sources, "
                                         "with its arguments after --; -- COMMAND; or a .nancap"};

struct Command {
    std::string_view name;
    std::string_view summary;
    CommandOperand operand;
    SharedOptions shared;  ///< Every command takes `--json`.
    std::vector<CommandOption> options;
    std::string_view examples;  ///< Command lines, for `--help`.
    int (*run)(Invocation&);    ///< Returns the exit status, or throws an Error.

    /// For a command that takes a program too: the options that only a program has, and its `run`.
    std::vector<CommandOption> program_options{};
    int (*run_program)(Invocation&) = nullptr;
    bool takes_images = false;  ///< `run` then finds them in `Invocation::sources`.
};

inline std::vector<Command>& registered_commands() {
    static std::vector<Command> commands;
    return commands;
}

/// A command's file holds one of these, at namespace scope.
struct CommandRegistration {
    explicit CommandRegistration(const Command& added) { registered_commands().push_back(added); }
};

constexpr CommandOption tolerance_option{
    "tolerance", 0, "SHARE", "How far an output may be from higher precision's; 1% by default"};

/// Takes `--tolerance` into the request: "0.001" or "0.1%".
inline void read_tolerance(Invocation& call) {
    const auto parse = [](std::string_view text) {
        const bool is_percent = text.ends_with('%');
        const double share =
            option_value::number(text.substr(0, text.size() - size_t{is_percent})) /
            (is_percent ? 100 : 1);
        if (share <= 0) fail("'{}' is not a share above 0, such as 0.01 or 1%", text);
        return share;
    };
    call.request.tolerance = call.parsed("tolerance", parse).value_or(call.request.tolerance);
}

/// The files that the request itself names. Those that they name in turn are noted when read.
inline void note_inputs_of(const Request& request) {
    for (const Path& file : {request.mesh, request.kernel, request.rays}) note_input(file);
}

/// On standard output. Bytes that are not UTF-8 become U+FFFD.
inline void print_json(const Json& object) {
    fmt::print("{}\n", object.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

/// On standard error, each as "note: ...".
inline void print_notes(const std::vector<std::string>& notes) {
    for (const std::string& note : notes) fmt::print(stderr, "note: {}\n", note);
}

/// 1 if the request's `--fail-on` lists any of `found`, which are bits of `flag`; else 0.
inline int fail_on_status(const Request& request, U32 found) {
    return (request.fail_on.value_or(0) & found) != 0 ? 1 : 0;
}

/// The value of a command's "kernel" key.
inline Json kernel_json(const KernelReport& report) {
    Json warnings = Json::array();
    for (const Diagnostic& warning : report.warnings) {
        warnings.push_back({{"file", warning.file},
                            {"line", warning.line},
                            {"number", warning.number},
                            {"message", warning.message}});
    }
    return {{"functions", report.functions},
            {"compiler", compiler_name(report.compiler)},
            {"warnings", warnings}};
}

/// On standard error.
inline void print_warnings(const KernelReport& report) {
    for (const Diagnostic& warning : report.warnings) fmt::print(stderr, "{}\n", warning.text());
}

}  // namespace nancast
