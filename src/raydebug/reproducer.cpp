#include "raydebug/reproducer.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/activity.h"
#include "base/text.h"
#include "diagnose/flatten.h"
#include "diagnose/flatten/device_marks.h"
#include "diagnose/replay/replayer.h"
#include "raydebug/frames.h"
#include "raydebug/reproducer/parts.h"

namespace nancast {
namespace {

/// The shortest file first.
constexpr Omissions omissions_to_try[] = {{.tree = true, .views = true, .absent_inputs = true},
                                          {.tree = true, .views = true},
                                          {.views = true, .absent_inputs = true},
                                          {}};

bool meets_other_threads(const ptx::Instruction& instruction) {
    using enum ptx::Op;
    const bool stores_in_variable =
        instruction.op == st && instruction.space == ptx::Space::global &&
        instruction.operands[0].kind == ptx::Operand::Kind::module_variable;
    constexpr ptx::Op together[] = {atom, red, bar, barrier, shfl, vote, match, redux, activemask};
    return stores_in_variable || std::ranges::count(together, instruction.op) > 0;
}

bool depends_on_other_threads(const ptx::Module& module) {
    return std::ranges::any_of(module.functions, [](const ptx::Function& function) {
        return std::ranges::any_of(function.body, meets_other_threads);
    });
}

bool reads_clock_or_place(const ptx::Module& module) {
    return std::ranges::any_of(module.specials, [](const std::string& name) {
        return name.starts_with("%clock") || name.starts_with("%globaltimer") || name == "%smid" ||
               name == "%warpid";
    });
}

PixelOutcome outcome_of(const Job& job, Point pixel, std::span<const Written> written) {
    const PixelFacts facts = pixel_facts(job, pixel, written, {});
    return {{facts.hit.t, facts.triangle}, facts.color};
}

PixelOutcome device_outcome(Device& device, const FrameSubject& subject, const Scope& scope,
                            Point pixel) {
    Executor& executor = device.executor();
    const Workload workload =
        executor.is_gpu() ? subject.gpu_workload(scope) : subject.workload(scope, executor);
    const std::unique_ptr<Run> run = executor.run(workload);
    if (run->stop) return {.stop = run->stop->kind};
    return outcome_of(subject.job_in(scope), pixel,
                      read_element(workload, *run, subject.element_at(scope, pixel)));
}

std::string outcome_lines(const PixelOutcome& seen) {
    if (seen.stop) return "//   stopped, so the program prints no values\n";
    std::string text = fmt::format("//   {:8} {}\n", "triangle", seen.hit.triangle);
    const Vec3 color = seen.color;
    for (const auto& [name, value] :
         {std::pair{"t", seen.hit.t}, {"red", color.x}, {"green", color.y}, {"blue", color.z}}) {
        text += fmt::format("//   {:8} {} {}\n", name, Number::of(value).decimal(),
                            Number::of(value).hex());
    }
    return text;
}

/// The device's code is compiled apart, since the user's file need not suit a host compiler.
std::string build_command(const Job& job, const std::string& file_name) {
    std::vector<std::string> flags = reproducer_flags(job);
    std::ranges::transform(flags, flags.begin(), shell_quote);
    return fmt::format(
        "nvcc {0} -fatbin {1} -o reproducer.fatbin && nvcc -x c++ {1} -lcuda -o reproducer && "
        "./reproducer",
        join(flags, " "), shell_quote(file_name.starts_with('-') ? "./" + file_name : file_name));
}

std::string pixel_line(const Job& job, PixelPosition pixel, bool on_gpu) {
    return fmt::format(
        "Pixel {},{} of {} with {}, in the variant {}. On the {} it was:", pixel.x, pixel.y,
        Path(job.model->mesh().name).filename().string(),
        job.kernel ? Path(job.kernel->name).filename().string() : "nancast's own kernel",
        variant_name(job.variant), on_gpu ? "GPU" : "emulator");
}

/// The shortest body with which the emulator gives `wanted`. Failing that, the shortest of all.
Reproducer shortest_body(Device& device, const Job& job, PixelPosition pixel, const Replay& replay,
                         const Code& code, const PixelOutcome& wanted) {
    const ReproducedPixel reproduced{job, pixel, replay, excerpt_scene(device, job, replay),
                                     with_device_marks(code, flatten_users(code.source))};
    ReproducerTrial trial(job);
    Reproducer result;
    if (is_endless(replay)) {
        result = {reproducer_body(reproduced, {}),
                  {"the reproducer may never end, since the pixel's thread did not"}};
        trial.compile_body(result.source);
    } else {
        for (const Omissions omissions : omissions_to_try) {
            std::string body = reproducer_body(reproduced, omissions);
            const std::shared_ptr<const Code> compiled = trial.compile_body(body);
            if (!compiled || trial.run(compiled) == wanted) {
                result = {std::move(body), {}};
                break;
            }
            if (!result.source.empty()) continue;
            result = {std::move(body),
                      {"the reproducer may not give the frame's bits: compiled on its own and run "
                       "in the emulator, it does not"}};
        }
    }
    if (!trial.error().empty()) {
        result.notes.insert(result.notes.begin(),
                            "the reproducer won't compile with nvcc: " + trial.error());
    }
    return result;
}

}  // namespace

Reproducer make_reproducer(Device& device, const Job& whole, PixelPosition pixel,
                           const std::string& file_name) {
    const Activity activity("writing the reproducer, and trying it");
    const FrameSubject subject = shaded_subject(device, whole);
    const Point point{pixel.x, pixel.y};
    Scope scope = scope_around(subject, subject.scope(), point);
    const std::shared_ptr<const Code> code = subject.code(scope);
    const bool is_shared = depends_on_other_threads(*code->module());
    if (is_shared) scope.part.reset();
    const Job job = subject.job_in(scope);
    const Replay replay(subject, scope, Build::of(subject, scope),
                        subject.element_at(scope, point));

    PixelOutcome alone = outcome_of(job, point, replay.written);
    if (replay.history.stop) alone.stop = replay.history.stop->kind;
    const bool on_gpu = device.executor().is_gpu() && !alone.stop;
    const PixelOutcome seen = on_gpu || (is_shared && !alone.stop)
                                  ? device_outcome(device, subject, scope, point)
                                  : alone;

    Reproducer reproducer = shortest_body(device, job, pixel, replay, *code, alone);
    const auto warn = [&](std::string_view reason) {
        reproducer.notes.push_back(
            fmt::format("the reproducer may not give the frame's bits: {}", reason));
    };
    if (is_shared) warn("the kernel works with other threads, and the file runs only this one");
    if (reads_clock_or_place(*code->module())) warn("the kernel asks when or where it runs");
    if (!replay.history.unwritten_uses.empty())
        warn("the pixel reads an unwritten value, which is whatever was there before");

    std::string heading = comment_line(build_command(job, file_name)) + "//\n";
    for (const std::string& note : reproducer.notes) heading += comment_line("Note: " + note + ".");
    if (!reproducer.notes.empty()) heading += "//\n";
    heading += comment_line(pixel_line(job, pixel, on_gpu)) + outcome_lines(seen);
    reproducer.source.insert(0, heading + "\n");
    return reproducer;
}

}  // namespace nancast
