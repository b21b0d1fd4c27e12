#include <tuple>

#include "base/error.h"
#include "diagnose/flatten/nvcc.h"
#include "launch/executor.h"
#include "raycast/frame_workload.h"
#include "raycast/values/binding.h"
#include "raydebug/reproducer/parts.h"

namespace nancast {
namespace {

/// The file includes itself, so it is a header too. Only the PTX is kept, since the source
/// points to that header.
NvccOutput run_nvrtc_instead(const Job& job, const std::string& body) {
    const cuda::SourceFile itself{"nancast/reproducer.cu", body};
    UserKernel kernel;
    kernel.name = "nancast/trial.cu";
    kernel.text = "#include <nancast/reproducer.cu>\n";
    kernel.on_disk = false;
    const Code code =
        compile({std::make_shared<const UserKernel>(kernel), compiler_flags(job.variant),
                 "#define NANCAST_NO_WRAPPERS\n", "", std::span(&itself, 1)},
                job.arch, Stage::ptx);
    for (const Diagnostic& found : parse_diagnostics(code.log)) {
        if (found.is_error) return {"", found.message};
    }
    return {code.ptx, ""};
}

}  // namespace

bool PixelOutcome::operator==(const PixelOutcome& other) const {
    if (stop || other.stop) return stop == other.stop;
    const auto bits = [](const PixelOutcome& seen) {
        using scalar::bits_of;
        return std::tuple(seen.hit.triangle, bits_of(seen.hit.t), bits_of(seen.color.x),
                          bits_of(seen.color.y), bits_of(seen.color.z));
    };
    return bits(*this) == bits(other);
}

std::shared_ptr<const Code> ReproducerTrial::compile_body(const std::string& body) {
    std::optional<NvccOutput> output;
    if (error_.empty()) output = try_nvcc(body, reproducer_flags(job_));
    if (output) error_ = output->error;
    if (!output || output->ptx.empty()) output = run_nvrtc_instead(job_, body);
    if (error_.empty()) error_ = output->error;
    return output->ptx.empty() ? nullptr : Code::of_ptx(output->ptx);
}

std::optional<PixelOutcome> ReproducerTrial::run(std::shared_ptr<const Code> code) const {
    const Workload frame = host_workload(job_);
    Workload workload{std::move(code)};
    const size_t color = workload.add({"the pixel", Buffer::Kind::zeroed, sizeof(Pixel)});
    const size_t hit = workload.add({"the hit", Buffer::Kind::zeroed, sizeof(PixelHit)});
    workload.launches = {
        {"nancast_set_up", {1}, {1}, {Value::address_of(color), Value::address_of(hit)}},
        {"nancast_reproduce", frame.launches[0].grid, frame.launches[0].block}};
    workload.timeout = frame.timeout;
    workload.step_limit = frame.step_limit;
    try {
        if (job_.values) {
            Code outlined = *workload.code;
            outlined.outline = outline_of(*outlined.module());
            workload.code = std::make_shared<const Code>(std::move(outlined));
            add_bound_values(job_, workload);
        }
        const std::unique_ptr<Run> ran = emulator().run(workload);
        if (ran->stop) return PixelOutcome{.stop = ran->stop->kind};
        return PixelOutcome{ran->values<PixelHit>(hit, 0, 1)[0],
                            ran->values<Pixel>(color, 0, 1)[0].color};
    } catch (const Error&) {
        // The nvcc may be of a newer release than any whose PTX the parser knows.
        return std::nullopt;
    }
}

}  // namespace nancast
