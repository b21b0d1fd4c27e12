#include "raycast/request/examples.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cli/command.h"
#include "program/examples.h"

namespace nancast {
namespace {

void list_examples(bool json) {
    Json list = Json::array();
    for (const Example& example : examples()) {
        list.push_back({{"name", example.name},
                        {"summary", example.summary},
                        {"fixed", example.is_fixed},
                        {"variant", example.variant}});
        if (json || example.is_fixed) continue;
        fmt::print("{:<16} {}{}\n", example.name, example.summary,
                   example.variant == "default" ? "" : " (--variant " + example.variant + ")");
    }
    Json programs = Json::array();
    if (!json) fmt::print("\nWhole programs:\n");
    for (const program::ProgramExample& example : program::program_examples()) {
        programs.push_back(
            {{"name", example.name}, {"summary", example.summary}, {"fixed", example.is_fixed}});
        if (!json && !example.is_fixed) fmt::print("{:<16} {}\n", example.name, example.summary);
    }
    if (json) return print_json({{"examples", list}, {"programs", programs}});
    fmt::print(
        "\nEach fault has a fixed twin, NAME-fixed.\n"
        "See one:   nancast view --example NAME\n"
        "Edit one:  nancast examples NAME > mine.cu; "
        "nancast view --example NAME --kernel mine.cu\n"
        "A program: nancast explain --example path-tracer\n");
}

std::string example_text(const Invocation& call) {
    if (const program::ProgramExample* whole = program::find_program_example(call.operand)) {
        if (call.has("mesh")) fail("{} is a whole program, and has no mesh", call.operand);
        if (call.has("fix") && whole->fix.empty()) fail("{} has no fault to fix", call.operand);
        return call.has("fix") ? std::string(whole->fix) : whole->text;
    }
    const std::optional<UserKernel> kernel = example_kernel(call.operand);
    if (call.has("fix")) return std::string(example_fix(call.operand));
    if (kernel && !call.has("mesh")) return kernel->text;
    const std::optional<std::string> mesh = example_mesh_text(call.operand);
    if (!mesh) fail("the mesh of {0} is generated; use it with --example {0}", call.operand);
    return *mesh;
}

int run_examples(Invocation& call) {
    if (call.operand.empty()) {
        if (call.has("mesh") || call.has("fix"))
            fail("name an example; `nancast examples` lists them");
        list_examples(call.json);
    } else if (call.json) {
        print_json({{"name", call.operand}, {"text", example_text(call)}});
    } else {
        fmt::print("{}", example_text(call));
    }
    return 0;
}

const CommandRegistration examples_command(
    {"examples",
     "List the built-in faults, or print one's source",
     {"NAME", "The example whose kernel to print, or its mesh if it has no kernel"},
     SharedOptions::none,
     {{"mesh", 0, "", "Print its OBJ file"},
      {"fix", 0, "", "Print the lines that its twin changes"}},
     "nancast examples\n"
     "nancast examples fused-root > mine.cu\n"
     "nancast examples fused-root --fix",
     run_examples});

}  // namespace
}  // namespace nancast
