#include "cli/programs.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/text.h"
#include "compile/identifiers.h"
#include "golden/program_request.h"
#include "program/examples.h"
#include "raycast/request/options.h"

namespace nancast {
namespace {

bool is_program_file(const Path& path) {
    constexpr std::string_view extensions[] = {".cu", ".cpp", ".cc", ".cxx",
                                               ".c",  ".o",   ".a",  ".so"};
    return std::ranges::count(extensions, extension_of(path)) > 0;
}

bool is_capture_file(const Path& path) {
    return extension_of(path) == ".nancap";
}

/// One word after `--` may be a mesh whose name starts with a dash, or a pipe.
bool is_command(const std::vector<std::string>& words) {
    if (words.size() != 1) return !words.empty();
    constexpr std::string_view meshes[] = {".obj", ".ply", ".stl", ".gltf", ".glb"};
    std::error_code error;
    const Path file = words[0];
    const bool can_run = is_regular_file(file, error) && access(file.c_str(), X_OK) == 0;
    return !file.empty() && std::ranges::count(meshes, extension_of(file)) == 0 &&
           (can_run || !exists(file, error));
}

void refuse_options(const Invocation& call, std::initializer_list<std::string_view> names,
                    std::string_view reason) {
    for (const std::string_view name : names) {
        if (call.has(name)) fail("--{}: {}", name, reason);
    }
}

bool is_kernel_file(const Path& path) {
    if (extension_of(path) != ".cu") return false;
    const std::string text = read_text(path);
    const auto has_function = [&](std::string_view name) {
        for (size_t at = 0; (at = find_identifier(text, name, at)) != text.npos;
             at += name.size()) {
            if (trim(std::string_view(text).substr(at + name.size())).starts_with('(')) return true;
        }
        return false;
    };
    return !has_function("main") &&
           (has_function("shade") || has_function("shade_ray") || has_function("intersect"));
}

void refuse_ray_casters_options(const Invocation& call) {
    for (const RequestOption& option : request_options()) {
        if (call.has(option.name) && !fits_programs(option))
            fail("--{} is for the ray caster, and a program has no use for it", option.name);
    }
    if (call.request.show != Show::shaded && call.request.show != Show::origin)
        fail("--show: a program's picture has only the views shaded and origin");
    if (call.request.device == DeviceKind::cpu)
        fail("--device: the cpu device runs no CUDA code; a program needs gpu or emulator");
}

/// The cache's folder keeps the path the same from run to run, and so the build.
Path example_file(const std::string& name) {
    const auto write_in = [&](const Path& folder) {
        make_folder(folder);
        Path file = folder / (name + ".cu");
        write_file(file, program::find_program_example(name)->text);
        return file;
    };
    try {
        if (const Path cache = DiskCache::usual_folder(); !cache.empty())
            return write_in(cache / "examples");
    } catch (const Error&) {
        // The cache is never needed.
    }
    static const TemporaryFolder folder;
    return write_in(folder.path());
}

}  // namespace

std::vector<CommandOption> options_for_programs(const std::vector<CommandOption>& more) {
    std::vector<CommandOption> options{
        nvcc_flag_option,
        only_option,
        {"check-all", 0, "", "Seek unwritten values and races in every block of every launch"},
        {"launch", 0, "N", "The launch to show, from 0; by default that of the first finding"},
        {"capture", 0, "FILE.nancap", "Save that launch, with its code and data, to open anywhere"},
        {"buffer", 0, "KERNEL:ARG",
         "Which memory is the picture; ARG is a name, or a number from 0"},
        {"format", 0, "TYPExN", "Its texels: f32, f64, f16, bf16 or u8, times 1 to 4"}};
    options.insert(options.end(), more.begin(), more.end());
    return options;
}

void sort_operands(Invocation& call, std::vector<std::string>& operands,
                   const std::vector<std::string>& after_dashes) {
    Request& request = call.request;
    const auto sources = std::ranges::count_if(operands, is_program_file);
    if (sources == 1 && request.kernel.empty()) {
        const auto source = std::ranges::find_if(operands, is_program_file);
        if (is_kernel_file(*source)) {
            request.kernel = *source;
            operands.erase(source);
        }
    }
    const bool is_example = program::find_program_example(request.example) != nullptr;
    const bool has_capture = std::ranges::any_of(operands, is_capture_file);
    if (has_capture && (operands.size() > 1 || !after_dashes.empty()))
        fail("a capture is a whole run, and takes no other file or argument");
    call.is_program = is_example || has_capture || std::ranges::any_of(operands, is_program_file) ||
                      (operands.empty() && request.example.empty() && request.kernel.empty() &&
                       is_command(after_dashes));
    if (!call.is_program) {
        operands.insert(operands.end(), after_dashes.begin(), after_dashes.end());
        if (operands.size() > 1)
            fail("'{}' is one word too many: give one mesh, or a program's source files",
                 operands[1]);
        return;
    }
    for (const std::string& operand : operands) {
        if (is_example)
            fail("the example {} is a whole program, and takes no {}", request.example, operand);
        if (!is_program_file(operand) && !has_capture)
            fail("{} is no source file; a program's own arguments come after --", operand);
        note_input(call.sources.emplace_back(operand));
    }
    call.arguments = after_dashes;
}

program::Program::Form form_of(const Invocation& call) {
    using enum program::Program::Form;
    if (call.sources.empty()) return call.request.example.empty() ? command : sources;
    return is_capture_file(call.sources[0]) ? capture : sources;
}

program::Program requested_program(const Invocation& call) {
    refuse_ray_casters_options(call);
    const Request& request = call.request;
    program::Program program{
        {call.sources, request.include_folders, request.defines, call.values("nvcc-flag")},
        call.arguments,
        request.variant};
    using Form = program::Program::Form;
    program.form = form_of(call);
    program.tolerance = request.precision_tolerance();
    if (program.form == Form::capture) {
        refuse_options(call,
                       {"include", "define", "nvcc-flag", "variant", "arch", "only", "timeout"},
                       "a capture holds the code as it ran");
        if (request.device == DeviceKind::gpu)
            fail("--device: a capture is replayed in the emulator");
        return program;
    }
    if (program.form == Form::command) {
        refuse_options(call, {"include", "define", "nvcc-flag"},
                       "a command has its own build; give the flag to that");
    } else if (call.sources.empty()) {
        program.sources.files = {example_file(request.example)};
    }
    program.timeout = request.timeout;
    program.only = call.value("only").value_or("");
    print_notes(choose_device(request, program));
    return program;
}

program::PictureRequest requested_picture(const Invocation& call) {
    program::PictureRequest request =
        call.parsed("buffer", parse_buffer).value_or(program::PictureRequest());
    request.format = call.parsed("format", program::parse_format);
    request.size = call.request.size;
    return request;
}

void print_build_warnings(const program::Program& program) {
    if (program.form == program::Program::Form::sources)
        fmt::print(stderr, "{}",
                   build_program(program.sources, program.variant, program.arch).notes);
}

program::DebuggedProgram debug_program(const Invocation& call) {
    program::Program program = requested_program(call);
    program.checks_all = call.has("check-all");
    const std::optional<uint64_t> launch = call.parsed("launch", parse_launch);
    if (const std::optional<std::string> file = call.value("capture")) {
        if (!is_capture_file(*file)) fail("--capture: {} must end in .nancap", *file);
        require_writable(*file);
    }
    print_build_warnings(program);
    return {program, {call.json ? ChildStreams::output_to_error : ChildStreams::inherited}, launch};
}

std::string save_capture(const Invocation& call, program::DebuggedProgram& debugged,
                         uint64_t launch) {
    const std::optional<std::string> file = call.value("capture");
    if (!file) return "";
    try {
        write_output(*file, debugged.capture_file(launch));
    } catch (const Error& error) {
        fail("--capture: {}", error.what());
    }
    return fmt::format("Wrote {}, with launch {}. It holds the program's code and data.\n", *file,
                       launch);
}

int program_status(const Invocation& call, const program::DebuggedProgram& debugged) {
    if (!debugged.run().saved && debugged.run().end.kind == ChildEnd::Kind::interrupted)
        return 128 + SIGINT;
    return fail_on_status(call.request,
                          debugged.has_failed() ? ~0U : flags_of(debugged.explanation()));
}

std::string program_command_line(std::string_view command, const Invocation& call,
                                 const Variant& variant) {
    Request request = call.request;
    request.variant = variant;
    request.fail_on.reset();
    request.show = Show::shaded;
    const auto given = [&](const char* option) { return call.value(option).value_or(""); };
    const ProgramRequest program{call.sources,   call.arguments,  call.values("nvcc-flag"),
                                 given("only"),  given("launch"), given("buffer"),
                                 given("format")};
    return fmt::format("nancast {} {}", command, program_words(request, program));
}

Json program_json(const program::DebuggedProgram& debugged) {
    const program::Program& program = debugged.run().program;
    return {{"device", program.on_gpu ? "gpu" : "emulator"},
            {"variant", variant_name(program.variant)},
            {"program", run_json(debugged)}};
}

}  // namespace nancast
