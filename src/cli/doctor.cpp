#include "diagnose/doctor.h"
#include "ptx/version.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/activity.h"
#include "base/error.h"
#include "base/version.h"
#include "cli/command.h"
#include "compile/cache.h"
#include "cuda/card.h"

#if NANCAST_VIEWER
#include "viewer/viewer.h"
#endif

namespace nancast {
namespace {

/// Something that the machine has or lacks.
struct Facility {
    std::string key, label;
    bool available;
    std::string detail;  ///< What it is, or why it is missing.
};

Facility probed(const char* key, const char* label, const std::function<std::string()>& describe) {
    try {
        return {key, label, true, describe()};
    } catch (const Error& error) {
        return {key, label, false, error.what()};
    }
}

std::string describe_driver() {
    return "for CUDA " + cuda::release_name(cuda::driver_release());
}

std::string describe_pairing() {
    const int driver = cuda::driver_release(), nvrtc = cuda::nvrtc_release();
    const std::string read = ptx::version_of_release(driver),
                      written = ptx::version_of_release(nvrtc);
    return fmt::format("NVRTC writes {}, and the driver reads up to {}{}", written, read,
                       nvrtc > driver && written != read ? ", so the version is lowered" : "");
}

std::string describe_cache() {
    const Path folder = DiskCache::usual_folder();
    if (folder.empty()) fail("none of NANCAST_CACHE_DIR, XDG_CACHE_HOME and HOME is set");
    make_folder(folder);
    require_writable(folder / "entry");
    return folder;
}

std::vector<Facility> display_facilities([[maybe_unused]] bool has_gpu) {
#if NANCAST_VIEWER
    const DisplayProbe probe = probe_display(has_gpu);
    return {{"window", "Window", probe.window, probe.window ? probe.renderer : probe.reason},
            {"gl_interop", "GL interop", probe.interop,
             probe.interop  ? "CUDA writes the window's buffer"
             : probe.window ? probe.reason
                            : "needs a window"}};
#else
    const char* reason = "this program was built without the viewer";
    return {{"window", "Window", false, reason}, {"gl_interop", "GL interop", false, reason}};
#endif
}

std::vector<Facility> survey_machine(Workspace& workspace) {
    const auto describe_gpu = [&] {
        const Device& gpu = workspace.device(DeviceKind::gpu);
        return fmt::format("{}, {}", gpu.description(), gpu.arch());
    };
    std::vector<Facility> all{
        probed("gpu", "GPU", describe_gpu),
        probed("driver", "Driver", describe_driver),
        probed("nvrtc", "NVRTC",
               [] { return cuda::nvrtc_version() + ", " + cuda::nvrtc_path().string(); }),
        probed("ptx", "PTX", describe_pairing),
        probed("cpu", "CPU", [&] { return workspace.device(DeviceKind::cpu).description(); }),
        probed("cache", "Cache", describe_cache)};
    for (Facility& facility : display_facilities(all[0].available)) {
        all.push_back(std::move(facility));
    }
    return all;
}

const char* verdict_word(const ToolchainCheck& check) {
    constexpr const char* words[] = {"pass", "fail", "skip"};
    return words[static_cast<size_t>(check.verdict)];
}

void print_doctor_json(const std::vector<Facility>& facilities,
                       const std::vector<ToolchainCheck>& checks) {
    Json report{{"version", version()}};
    for (const Facility& facility : facilities) {
        report[facility.key] = {{"available", facility.available}, {"detail", facility.detail}};
    }
    for (const ToolchainCheck& check : checks) {
        report["checks"].push_back({{"name", check.name},
                                    {"variant", check.debug ? "debug" : "default"},
                                    {"status", verdict_word(check)},
                                    {"compiler", check.compiler},
                                    {"device", check.device},
                                    {"detail", check.detail}});
    }
    print_json(report);
}

void print_doctor_text(const std::vector<Facility>& facilities,
                       const std::vector<ToolchainCheck>& checks) {
    fmt::print("nancast {}\n\n", version());
    for (const Facility& facility : facilities) {
        fmt::print("{:<11} {}{}\n", facility.label,
                   facility.available ? "" : "no: ", facility.detail);
    }
    fmt::print("\n");
    for (const ToolchainCheck& check : checks) {
        fmt::print("{}  {:<14}  {:<9}  {:<12}  {:<8}  {}\n", verdict_word(check), check.name,
                   check.debug ? "-G" : "optimised", check.compiler, check.device, check.detail);
    }
}

int run_doctor(Invocation& call) {
    const Activity activity("checking the compilers");
    const std::vector<Facility> facilities = survey_machine(call.workspace);
    const std::vector<ToolchainCheck> checks = check_toolchain(facilities[0].available);
    (call.json ? print_doctor_json : print_doctor_text)(facilities, checks);
    return std::ranges::count(checks, ToolchainCheck::Verdict::fail, &ToolchainCheck::verdict) > 0;
}

const CommandRegistration doctor_command(
    {"doctor",
     "Show what this machine offers, and check that its compilers compute correctly",
     {},
     SharedOptions::none,
     {},
     "nancast doctor\nnancast doctor --json",
     run_doctor});

}  // namespace
}  // namespace nancast
