// NVRTC's cache, our headers against nvcc's, and `doctor`.
#include <fmt/core.h>

#include <future>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "compile/cache.h"
#include "compile/identifiers.h"
#include "diagnose/doctor.h"
#include "kernels/kernels.h"
#include "support/process.h"

namespace nancast::test {
namespace {

std::vector<Path> files_in(const Path& folder) {
    return {std::filesystem::directory_iterator(folder), {}};
}

TEST(Cache, ADamagedEntryIsAMiss) {
    const ScratchFolder folder;
    const DiskCache cache(folder.path());
    cache.store("key", {{true, "log", "ptx", std::string("cu\0bin", 6)}, "folder"});
    const Path entry = files_in(folder.path()).at(0);
    const std::string whole = read_file(entry);
    EXPECT_EQ(cache.find("key").value_or(CompilerOutput{}).cubin, std::string("cu\0bin", 6));
    for (size_t i = 0; i < whole.size(); ++i) {
        write_file(entry, whole.substr(0, i));
        EXPECT_FALSE(cache.find("key")) << "cut at " << i;
        write_file(entry, whole.substr(0, i) + char(whole[i] ^ 1) + whole.substr(i + 1));
        EXPECT_FALSE(cache.find("key")) << "flipped at " << i;
    }
    write_file(replace_all(entry.string(), "/key.", "/other."), whole);
    EXPECT_FALSE(cache.find("other"));
}

TEST(Cache, MakesRoomFromItsOwnOldestEntries) {
    const ScratchFolder folder;
    const std::string bystander = folder.write("notes.txt", std::string(5000, 'n'));
    const DiskCache cache(folder.path(), 2500);
    const CompilerOutput output{{true, "", std::string(1000, 'p'), ""}};
    cache.store("used", output);
    cache.store("unused", output);
    for (const Path& file : files_in(folder.path())) {
        last_write_time(file, last_write_time(file) - std::chrono::hours(1));
    }
    EXPECT_TRUE(cache.find("used"));
    cache.store("new", output);
    EXPECT_TRUE(cache.find("used") && cache.find("new") && std::filesystem::exists(bystander));
    EXPECT_FALSE(cache.find("unused"));

    const DiskCache unwritable(bystander + "/below");
    unwritable.store("key", output);
    EXPECT_FALSE(unwritable.find("key"));
}

TEST(Cache, RunsShareItAndAHitLoadsNoCompiler) {
    SKIP_WITHOUT_NVRTC();
    const ScratchFolder folder;
    const std::string kernel = folder.write("mine.cu", shade_with("return s.normal;"));
    const auto render = [&](const std::string& image) {
        const Outcome outcome =
            run_program({"env", "LD_DEBUG=files", "NANCAST_CACHE_DIR=" + folder / "cache",
                         nancast_program(), "render", "--device", "emulator", "--size", "16x12",
                         "--kernel", kernel, "-o", folder / image});
        EXPECT_EQ(outcome.status, 0);
        return outcome.err.find("libnvrtc") != std::string::npos;
    };
    std::future<bool> other = std::async(std::launch::async, render, "a.npy");
    const bool compiled = render("b.npy");
    EXPECT_TRUE(other.get() || compiled);
    EXPECT_FALSE(render("c.npy"));
    for (const Path& entry : files_in(folder / "cache")) std::filesystem::resize_file(entry, 999);
    EXPECT_TRUE(render("d.npy"));
    for (const char* image : {"b.npy", "c.npy", "d.npy"}) {
        EXPECT_EQ(read_file(folder / image), read_file(folder / "a.npy")) << image;
    }
}

TEST(Nvrtc, WithoutItUserCodeEndsWithStatusThree) {
    const ScratchFolder folder;
    for (const std::string& library : {folder / "absent", folder.write("junk.so", "junk")}) {
        const std::vector<std::string> program{"env", "NANCAST_NVRTC=" + library,
                                               nancast_program()};
        std::vector<std::string> render = program, doctor = program;
        render.insert(render.end(), {"render", "--example", "crack", "-o", folder / "out.png"});
        const Outcome outcome = run_program(render);
        EXPECT_EQ(outcome.status, 3);
        EXPECT_CONTAINS(outcome.err, library);
        doctor.emplace_back("doctor");
        EXPECT_CONTAINS(run_program(doctor).out, "skip  cell-index");
    }
}

TEST(Nvrtc, ADebugBuildLeavesLaterBuildsAsTheyWere) {
    SKIP_WITHOUT_NVRTC();
    const auto build = [](const char* variant) {
        const Job job =
            job_on_one_face(kernel_of(shade_with("return scene.light() * s.hit.t;")), variant);
        const Source source = kernel_source(job, Entry::user_only);
        cuda::NvrtcInput input{{"mine.cu", source.prelude + job.kernel->text + source.epilogue},
                               {source.headers.begin(), source.headers.end()},
                               source.flags};
        input.options.emplace_back("-default-device");
        return cuda::run_nvrtc(input).ptx;
    };
    const std::string first = build("default");
    EXPECT_CONTAINS(build("debug"), ", debug");
    EXPECT_EQ(build("default"), first);
}

class AgainstNvcc : public testing::Test {
protected:
    void SetUp() override {
        SKIP_WITHOUT_NVRTC();
#ifdef NANCAST_NVCC
        nvcc_ = NANCAST_NVCC;
#endif
        if (!std::filesystem::exists(nvcc_)) GTEST_SKIP() << "needs nvcc";
        for (const cuda::SourceFile& header : kernel_headers()) {
            folder_.write(header.name, header.text);
        }
    }

    std::string nvcc_ptx(const std::string& text, std::vector<std::string> words) const {
        words.insert(words.begin(),
                     {nvcc_, "-ptx", "-arch=sm_90", "--expt-relaxed-constexpr", "-I",
                      folder_.path(), folder_.write("in.cu", text), "-o", folder_ / "out.ptx"});
        const Outcome outcome = run_program(words);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return read_file(folder_ / "out.ptx");
    }

private:
    std::string nvcc_;
    ScratchFolder folder_;
};

/// Every wrapped function, and the mixes of types on which NVRTC and nvcc disagree.
std::vector<std::string> math_calls() {
    std::vector<std::string> calls;
    const auto add = [&](std::string_view names, const std::vector<std::string>& forms) {
        for (const std::string_view name : split(names, ' ')) {
            for (const std::string& form : forms) calls.push_back(replace_all(form, "@", name));
        }
    };
    add("acos acosh asin asinh atan atanh cbrt cos cosh cospi erf erfc erfcinv erfcx erfinv exp "
        "exp10 exp2 expm1 lgamma log log10 log1p log2 logb normcdf normcdfinv rcbrt round rsqrt "
        "sin sinh sinpi tan tanh tgamma j0 j1 y0 y1 sqrt",
        {"@(f[0])"});
    add("acos exp sqrt", {"@f(f[0])", "@(d[0])", "std::@(i[0])"});
    add("atan2 fdim fmod hypot nextafter remainder", {"@(f[0], f[1])"});
    add("pow fmax",
        {"@(f[0], f[1])", "@f(f[0], 2)", "@(f[0], 2)", "std::@(f[0], 2.0)", "@(i[0], 2)"});
    add("ldexp scalbn", {"@(f[0], i[0])"});
    add("sincos sincospi", {"(@(f[0], f + 1, f + 2), 0)"});
    add("__expf __exp10f __logf __log10f __tanf std::abs", {"@(f[0])"});
    add("norm3df rnorm3df", {"@(f[0], f[1], f[2])"});
    add("__powf rhypotf", {"@(f[0], f[1])"});
    return calls;
}

/// For each kernel, in order: the opcodes that compute, sorted, since the two schedule differently.
std::vector<std::vector<std::string>> opcodes_by_kernel(std::string_view ptx) {
    std::vector<std::vector<std::string>> kernels;
    bool in_kernel = false;
    for (const std::string_view line : split(ptx, '\n')) {
        if (line.starts_with(".visible .entry")) kernels.emplace_back();
        if (!line.empty() && (line[0] == '.' || line[0] == '}'))
            in_kernel = line.starts_with(".visible .entry");
        if (!in_kernel || !line.starts_with('\t')) continue;
        const std::string_view word = leading_identifier(line.substr(1));
        if (word.empty() || word == "mov" || word == "bra") continue;
        kernels.back().emplace_back(trim(line.substr(0, line.find(' '))));
    }
    for (std::vector<std::string>& opcodes : kernels) std::ranges::sort(opcodes);
    return kernels;
}

TEST_F(AgainstNvcc, MathCompilesToTheSameInstructions) {
    const std::vector<std::string> calls = math_calls();
    std::string text;
    for (size_t i = 0; i < calls.size(); ++i) {
        text += fmt::format("__global__ void k{}(float* f, double* d, int* i) {{ d[9] = {}; }}\n",
                            i, calls[i]);
    }
    const std::pair<const char*, std::vector<std::string>> builds[] = {
        {"default", {}}, {"fast-math", {"--use_fast_math"}}};
    for (const auto& [variant, flags] : builds) {
        const Job job = job_on_one_face(kernel_of(text + shade_with("return s.color;")), variant);
        const auto ours = opcodes_by_kernel(compile_kernel(job, Entry::user_only, Stage::ptx)->ptx);
        const auto theirs = opcodes_by_kernel(nvcc_ptx(text, flags));
        ASSERT_EQ(theirs.size(), calls.size());
        for (size_t i = 0; i < calls.size(); ++i) {
            EXPECT_EQ(ours.at(i), theirs[i]) << calls[i] << " in " << variant;
        }
    }
}

TEST_F(AgainstNvcc, TheHeaderBuildsWithNoFlags) {
    const std::string text = read_file(source_path("tests/kernels/code/mirror.cu")) +
                             "__global__ void call(nancast::Surface* s, nancast::Scene* scene) {"
                             "s->color = shade(*s, *scene); }";
    const std::string ptx = nvcc_ptx(text, {});
    EXPECT_CONTAINS(ptx, ".entry _Z4call");
    EXPECT_LACKS(ptx, ".extern .func");
}

class Doctor : public OnPtxDevice {};

TEST_P(Doctor, PassesRightCodeAndFailsWrong) {
    using Verdict = ToolchainCheck::Verdict;
    const bool on_gpu = GetParam() == DeviceKind::gpu;
    const std::vector<ToolchainCheck> checks = check_toolchain(on_gpu);
    ASSERT_EQ(checks.size(), 6);
    for (const ToolchainCheck& check : checks) {
        const bool can_run = on_gpu || check.name != "exclusive-scan";
        EXPECT_EQ(check.verdict, can_run ? Verdict::pass : Verdict::skip) << check.detail;
    }
    const ToolchainCheck cell = check_cell_index(
        replace_all(check_source("cell-index"), "point, grid, true", "point, grid, no"), false,
        on_gpu);
    EXPECT_EQ(cell.verdict, Verdict::fail);
    EXPECT_CONTAINS(cell.detail, "Z-order index from an int3, with the bool as a literal");
    const ToolchainCheck lerp = check_constant_lerp(
        replace_all(check_source("constant-lerp"), "constants.hi - ", ""), true, on_gpu);
    EXPECT_EQ(lerp.detail, "operators give 90, not 180");
}

NANCAST_ON_PTX_DEVICES(Doctor);

TEST(DoctorCommand, NamesWhatItTested) {
    SKIP_WITHOUT_NVRTC();
    const Outcome outcome = run_nancast({"doctor", "--json"});
    EXPECT_EQ(outcome.status, 0);
    const nlohmann::json report = nlohmann::json::parse(outcome.out);
    const bool has_gpu = workspace().find_device(DeviceKind::gpu) != nullptr;
    EXPECT_EQ(report["gpu"]["available"], has_gpu);
    EXPECT_EQ(report["checks"][0]["compiler"], "NVRTC " + cuda::nvrtc_version());
    EXPECT_EQ(report["checks"][5]["status"], has_gpu ? "pass" : "skip");
}

TEST(ExamplesCommand, PrintsSourcesToEdit) {
    EXPECT_CONTAINS(run_nancast({"examples"}).out, "negative-power");
    EXPECT_EQ(run_nancast({"examples", "crack"}).out,
              read_file(source_path("assets/examples/crack.cu")));
    EXPECT_CONTAINS(run_nancast({"examples", "zero-normal"}).out, "vn 0 0 0\n");
    EXPECT_LACKS(run_nancast({"examples", "zero-normal-fixed"}).out, "vn 0 0 0\n");
    EXPECT_EQ(run_nancast({"examples", "nope"}).status, 2);
}

}  // namespace
}  // namespace nancast::test
