#include "program/toolchain/staleness.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "program/capture/journal.h"

namespace nancast::program {
namespace {

const char* journal = nullptr;
BuildTool build_tool = BuildTool::none;
timespec run_start{};

/// It allocates nothing, since compilers call `unlink` in their signal handlers.
bool is_old_device_code(const char* path, const struct stat& status) {
    if (!S_ISREG(status.st_mode) || status.st_size < SELFMAG ||
        std::pair(status.st_mtim.tv_sec, status.st_mtim.tv_nsec) >=
            std::pair(run_start.tv_sec, run_start.tv_nsec))
        return false;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    const auto size = static_cast<size_t>(status.st_size);
    void* const bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED) return false;
    constexpr std::string_view section = ".nvFatBinSegment";
    const bool has_it = std::memcmp(bytes, ELFMAG, SELFMAG) == 0 &&
                        memmem(bytes, size, section.data(), section.size()) != nullptr;
    munmap(bytes, size);
    return has_it;
}

/// What lies in nancast's build folder has its flags.
bool is_users(const char* path) {
    std::error_code error;
    static const Path own = MonitorSettings::read(journal).builds.folder;
    return !lies_in(absolute(Path(path), error), {&own, 1});
}

int stat_as_stale(const char* path, struct stat* status) {
    const int result = fstatat(AT_FDCWD, path, status, 0);
    if (result != 0 || build_tool == BuildTool::none || !is_old_device_code(path, *status) ||
        !is_users(path))
        return result;
    if (build_tool == BuildTool::ninja) {
        for (const char* log : {".ninja_log", ".ninja_deps"}) keep_for_undo(journal, log);
    }
    // Both tools take a time of 0 for a missing file.
    status->st_mtim = {1, 0};
    return 0;
}

}  // namespace

void heed_old_device_code(const char* journal_folder, BuildTool tool) {
    struct stat settings {};
    if (fstatat(AT_FDCWD, (Path(journal_folder) / MonitorSettings::file_name).c_str(), &settings,
                0) != 0)
        return;
    run_start = settings.st_mtim;
    journal = strdup(journal_folder);
    build_tool = tool;
}

extern "C" [[gnu::visibility("default")]] int replaced_stat(const char* path,
                                                            struct stat* status) noexcept
    asm("stat");
extern "C" [[gnu::visibility("default"), gnu::alias("stat")]] int replaced_stat64(
    const char* path, struct stat* status) noexcept asm("stat64");

int replaced_stat(const char* path, struct stat* status) noexcept {
    // The work on the way calls `stat` itself.
    static thread_local bool is_inside = false;
    if (std::exchange(is_inside, true)) return fstatat(AT_FDCWD, path, status, 0);
    const int result = stat_as_stale(path, status);
    is_inside = false;
    return result;
}

/// What a program calls if it was built for a glibc before 2.33, as Debian's make was.
extern "C" [[gnu::visibility("default")]] int replaced_old_stat(int version, const char* path,
                                                                struct stat* status) noexcept
    asm("__xstat");
extern "C" [[gnu::visibility("default"), gnu::alias("__xstat")]] int replaced_old_stat64(
    int version, const char* path, struct stat* status) noexcept asm("__xstat64");

int replaced_old_stat(int /*version*/, const char* path, struct stat* status) noexcept {
    return replaced_stat(path, status);
}

/// setuptools removes an extension before it copies a new one to its place.
extern "C" [[gnu::visibility("default")]] int replaced_unlink(const char* path) noexcept
    asm("unlink");

int replaced_unlink(const char* path) noexcept {
    struct stat status {};
    if (journal && fstatat(AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        is_old_device_code(path, status) && is_users(path))
        keep_for_undo(journal, path);
    return unlinkat(AT_FDCWD, path, 0);
}

}  // namespace nancast::program
