#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "answers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cuda/nvrtc.h"
#include "generated/generated_kernels.h"
#include "on_gpu.h"
#include "ptx/semantics/numbers.h"
#include "raycast/request/examples.h"
#include "raycast/scene/shapes.h"
#include "support/devices.h"

namespace nancast::test {
namespace {

constexpr uint32_t kernel_count = 300;
constexpr uint32_t kernels_per_compile = 10;
constexpr uint32_t sampled_kernel_count = 20;

std::vector<std::string> checked_presets() {
    return {"strict", "debug", "default", "fast-math"};
}

GeneratedFunction function_of_seed(uint32_t seed) {
    if (const char* first = std::getenv("NANCAST_FIRST_SEED"))
        seed += static_cast<uint32_t>(std::stoul(first));
    const MathUse light = seed % 5 == 0 ? MathUse::none : MathUse::exact;
    return generate_function(seed, seed % 5 < 2 ? light : MathUse::approximate);
}

/// Every ray hits, so that every pixel is shaded.
Job generated_job(uint32_t first_seed, const std::string& preset) {
    std::vector<GeneratedFunction> functions;
    for (uint32_t seed = first_seed; seed < first_seed + kernels_per_compile; ++seed) {
        functions.push_back(function_of_seed(seed));
    }
    MeshBuilder mesh("triangle");
    mesh.add_triangle({-1, -1, 0}, {1, -1, 0}, {0, 1, 0}, {1, 1, 1});
    Job job;
    job.model = std::make_shared<Model>(mesh.finish());
    job.kernel = std::make_shared<UserKernel>(
        UserKernel{"generated.cu", generated_kernel(functions), false, {}, {}});
    job.size = {32, 16};
    job.rays = std::make_shared<RayImage>(job.size, StoredRay{{0, 0, 1}, {0, 0, -1}});
    job.variant = parse_variant(preset);
    return job;
}

std::vector<Job> generated_jobs(uint32_t count, const std::string& preset) {
    std::vector<Job> jobs;
    for (uint32_t seed = 0; seed < count; seed += kernels_per_compile)
        jobs.push_back(generated_job(seed, preset));
    return jobs;
}

void prepare_all(std::vector<Job>& jobs, Device& device) {
    for (Job& job : jobs) job.arch = device.arch();
    parallel_for(jobs.size(), [&](size_t i) { device.prepare(jobs[i]); });
}

Job job_of_seed(const std::vector<Job>& jobs, uint32_t seed) {
    Job job = jobs[seed / kernels_per_compile];
    job.params[0] = static_cast<float>(seed % kernels_per_compile);
    return job;
}

/// Colours and distances, with one NaN for all.
std::vector<uint64_t> values_of(const Frame& frame) {
    std::vector<uint64_t> values;
    for (size_t i = 0; i < frame.pixels.pixels.size(); ++i) {
        const Vec3 color = frame.pixels.pixels[i].color;
        for (const float value : {color.x, color.y, color.z, frame.hits.pixels[i].t})
            values.push_back(ptx::bits_of(ptx::canonical(value)));
    }
    return values;
}

std::string name_of_answer(uint32_t seed) {
    return fmt::format("{:03}", seed);
}

/// How many frames agree, and by how much the rest differ.
struct MatchRate {
    void add(const std::string& name, const Frame& real, const Frame& emulated) {
        const std::vector<uint64_t> wanted = values_of(real), got = values_of(emulated);
        ++frames;
        if (wanted == got) return;
        ++differing;
        size_t count = 0;
        for (size_t i = 0; i < wanted.size(); ++i) {
            if (wanted[i] == got[i]) continue;
            ++count;
            const float gap =
                std::abs(ptx::from_bits<float>(wanted[i]) - ptx::from_bits<float>(got[i]));
            largest = std::max(largest, std::isnan(gap) ? INFINITY : gap);
        }
        names += fmt::format(" {} ({} of {} values)", name, count, wanted.size());
    }

    std::string summary(const std::string& preset) const {
        return fmt::format("{}: {} of {} have the GPU's bits; largest difference {};{}\n", preset,
                           frames - differing, frames, largest, names);
    }

    uint32_t frames = 0;
    uint32_t differing = 0;
    float largest = 0;
    std::string names;
};

/// Contraction is modelled on what ptxas was seen to do, so a rare kernel may differ where it is
/// on.
uint32_t allowed_differing(const std::string& preset, uint32_t count) {
    return preset == "strict" || preset == "debug" ? 0 : count / 100;
}

/// Fast-math's tanhf is tanh.approx, the one instruction whose last bits the emulator lacks.
bool can_match(const std::string& preset, uint32_t seed) {
    const std::string text = join(function_of_seed(seed).statements, "");
    for (size_t at = 0; (at = text.find("tanhf(", at + 1)) != std::string::npos;) {
        if (preset == "fast-math" && text[at - 1] != 'a') return false;
    }
    return true;
}

std::string compiler_of(const Device& device) {
    return cuda::nvrtc_version() + "/" + device.arch();
}

class PresetAgainstGpu : public AgainstGpu, public testing::WithParamInterface<std::string> {};

TEST_P(PresetAgainstGpu, GeneratedKernels) {
    const std::string& preset = GetParam();
    Device& gpu = workspace().device(DeviceKind::gpu);
    std::vector<Job> jobs = generated_jobs(kernel_count, preset);
    prepare_all(jobs, gpu);
    Answers answers{{"compiler", compiler_of(gpu)}};
    MatchRate agreement, with_tanh;
    for (uint32_t seed = 0; seed < kernel_count; ++seed) {
        const Job job = job_of_seed(jobs, seed);
        const Frame real = gpu.render(job);
        EXPECT_EQ(real.counts, Counts{job.size.area()}) << seed;
        const bool matches = can_match(preset, seed);
        (matches ? agreement : with_tanh)
            .add(std::to_string(seed), real, workspace().device(DeviceKind::emulator).render(job));
        if (matches) answers[name_of_answer(seed)] = digest(values_of(real));
    }
    fmt::print("{}", agreement.summary(preset));
    if (with_tanh.frames > 0) fmt::print("{}", with_tanh.summary("with tanh.approx"));
    EXPECT_LE(agreement.differing, allowed_differing(preset, kernel_count));
    record_answers(preset + ".txt", answers);
}

TEST_P(PresetAgainstGpu, BuiltInKernelAndExamples) {
    Device& gpu = workspace().device(DeviceKind::gpu);
    std::vector<std::string> names{""};
    for (const Example& example : examples()) names.push_back(example.name);
    std::vector<Job> jobs;
    for (const std::string& name : names) {
        Request request;
        request.example = name;
        request.variant = parse_variant(GetParam());
        request.size = Size{70, 50};
        request.ao = 2;
        jobs.push_back(workspace().job_for(request));
    }
    prepare_all(jobs, gpu);
    MatchRate agreement;
    for (size_t i = 0; i < jobs.size(); ++i) {
        const Frame real = gpu.render(jobs[i]);
        const Frame emulated = workspace().device(DeviceKind::emulator).render(jobs[i]);
        EXPECT_EQ(real.counts, emulated.counts) << names[i];
        // These show a value that was never written: on the GPU, whatever was there before.
        if (names[i] == "schrodinger" || (names[i] == "missing-return" && GetParam() == "debug"))
            continue;
        agreement.add(i == 0 ? "built-in" : names[i], real, emulated);
    }
    fmt::print("{}", agreement.summary(GetParam()));
    EXPECT_EQ(agreement.differing, 0U);
}

class RecordedKernels : public testing::TestWithParam<std::string> {};

TEST_P(RecordedKernels, GiveTheGpusBits) {
    Device* emulator = workspace().find_device(DeviceKind::emulator);
    if (!emulator) GTEST_SKIP() << "needs NVRTC";
    Answers recorded = recorded_answers(GetParam() + ".txt");
    if (recorded.at("compiler") != compiler_of(*emulator)) {
        GTEST_SKIP() << "the answers are those of NVRTC " << recorded["compiler"];
    }
    const uint32_t count = std::getenv("NANCAST_ALL_ANSWERS") ? kernel_count : sampled_kernel_count;
    std::vector<Job> jobs = generated_jobs(count, GetParam());
    prepare_all(jobs, *emulator);
    std::vector<uint32_t> differing;
    for (uint32_t seed = 0; seed < count; ++seed) {
        if (!can_match(GetParam(), seed)) continue;
        const Frame frame = emulator->render(job_of_seed(jobs, seed));
        if (digest(values_of(frame)) != recorded[name_of_answer(seed)]) differing.push_back(seed);
    }
    EXPECT_LE(differing.size(), allowed_differing(GetParam(), count))
        << testing::PrintToString(differing);
}

std::string name_of_preset(const testing::TestParamInfo<std::string>& info) {
    std::string name = info.param;
    std::ranges::replace(name, '-', '_');
    return name;
}

INSTANTIATE_TEST_SUITE_P(In, PresetAgainstGpu, testing::ValuesIn(checked_presets()),
                         name_of_preset);
INSTANTIATE_TEST_SUITE_P(In, RecordedKernels, testing::ValuesIn(checked_presets()), name_of_preset);

}  // namespace
}  // namespace nancast::test
