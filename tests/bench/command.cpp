#include "bench/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sys/resource.h>
#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/embedded.h"
#include "base/error.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "support/process.h"

namespace nancast {
EmbeddedFiles bench_kernel_files();
}

namespace nancast::bench {
namespace {

pid_t spawn(Words words, const std::string& out, const std::string& err) {
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    constexpr int replace = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out.c_str(), replace, 0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, err.c_str(), replace, 0600);
    pid_t child = 0;
    const int error = posix_spawnp(&child, argv[0], &files, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) fail("cannot start {}", words[0]);
    return child;
}

/// From /proc, since the peak that `wait4` reports starts at the parent's own.
double resident_bytes(pid_t process) {
    std::ifstream file(fmt::format("/proc/{}/statm", process));
    double size = 0;
    double resident = 0;
    file >> size >> resident;
    return resident * double(getpagesize());
}

std::string binary_ply(const Mesh& mesh) {
    std::string bytes = fmt::format(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\n"
        "property float x\nproperty float y\nproperty float z\nelement face {}\n"
        "property list uchar int vertex_indices\nend_header\n",
        mesh.positions.size(), mesh.faces.size());
    bytes.append(reinterpret_cast<const char*>(mesh.positions.data()),
                 mesh.positions.size() * sizeof(Vec3));
    for (const Corners& face : mesh.faces) {
        bytes.append("\3").append(reinterpret_cast<const char*>(&face), sizeof face);
    }
    return bytes;
}

nlohmann::json part_of(const std::string& json, const std::string& pointer) {
    return nlohmann::json::parse(json).at(nlohmann::json::json_pointer(pointer));
}

}  // namespace

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

double CommandRun::number(const std::string& pointer) const {
    return part_of(json, pointer);
}

bool CommandRun::flag(const std::string& pointer) const {
    return part_of(json, pointer);
}

std::string CommandRun::text(const std::string& pointer) const {
    return part_of(json, pointer);
}

CommandRun run_command(const test::ScratchFolder& folder, const Words& arguments) {
    const Words program{"env", "NANCAST_CACHE_DIR=" + folder / "cache",
                        "CUDA_CACHE_PATH=" + folder / "driver-cache", test::nancast_program()};
    CommandRun run;
    const Stopwatch watch;
    const pid_t child =
        spawn(program + arguments + Words{"--json"}, folder / "out", folder / "err");
    int status = 0;
    rusage usage{};
    while (wait4(child, &status, WNOHANG, &usage) == 0) {
        run.peak_bytes = std::max(run.peak_bytes, resident_bytes(child));
        usleep(1000);
    }
    run.milliseconds = watch.milliseconds();
    for (const timeval time : {usage.ru_utime, usage.ru_stime})
        run.cpu_seconds += double(time.tv_sec) + 1e-6 * double(time.tv_usec);
    run.json = read_file(folder / "out");
    if (status == 0) return run;

    const bool lacks_device = WIFEXITED(status) && WEXITSTATUS(status) == 3;
    throw Error(
        lacks_device ? ErrorKind::device : ErrorKind::input,
        fmt::format("nancast {} failed: {}", arguments[0], trim(read_file(folder / "err"))));
}

CommandRun median_run(const test::ScratchFolder& folder, const Words& arguments, int repeats) {
    std::vector<CommandRun> runs(static_cast<size_t>(repeats));
    for (CommandRun& run : runs) run = run_command(folder, arguments);
    std::ranges::sort(runs, {}, &CommandRun::milliseconds);
    return runs[runs.size() / 2];
}

std::string write_mesh(const test::ScratchFolder& folder, const Job& job) {
    return folder.write("mesh.ply", binary_ply(job.model->mesh()));
}

Words view_words(const test::ScratchFolder& folder, const Job& job) {
    const auto point = [](Vec3d p) { return fmt::format("{},{},{}", p.x, p.y, p.z); };
    return {write_mesh(folder, job), "--eye=" + point(job.camera.eye),
            "--target=" + point(job.camera.target), fmt::format("--fov={}", job.camera.fov),
            fmt::format("--size={}x{}", job.size.width, job.size.height)};
}

std::string_view lit_kernel() {
    return embedded_contents(bench_kernel_files(), "lit.cu");
}

std::string_view launches_program() {
    return embedded_contents(bench_kernel_files(), "launches.cu");
}

}  // namespace nancast::bench
