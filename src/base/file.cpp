#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/inputs.h"
#include "base/interrupt.h"
#include "base/pages.h"
#include "base/text.h"

namespace nancast {
namespace {

[[noreturn]] void fail_with_errno(std::string_view verb, const Path& path) {
    fail("cannot {} {}: {}", verb, path.string(), std::strerror(errno));
}

constexpr std::string_view unfinished_prefix = ".nancast-";

/// A name beside the target, whose file is removed on an error. An interrupt waits for it.
class UnfinishedFile {
public:
    explicit UnfinishedFile(const Path& folder)
        : name_(folder / fmt::format("{}{}.part", unfinished_prefix, getpid())) {}
    UnfinishedFile(const UnfinishedFile&) = delete;
    UnfinishedFile& operator=(const UnfinishedFile&) = delete;
    ~UnfinishedFile() { unlink(name_.c_str()); }

    const char* name() const { return name_.c_str(); }

private:
    std::unique_lock<std::mutex> held_ = hold_off_interrupts();
    Path name_;
};

Path folder_of(const Path& path) {
    return path.has_parent_path() ? path.parent_path() : Path(".");
}

/// Fails if the name is taken, or the file is not open.
bool give_name(const Descriptor& nameless, const char* name) {
    const std::string link = fmt::format("/proc/self/fd/{}", nameless.number());
    return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

void write_all(const Descriptor& file, std::string_view contents, const Path& path) {
    if (file.number() < 0) fail_with_errno("write", path);
    while (!contents.empty()) {
        const ssize_t count = write(file.number(), contents.data(), contents.size());
        if (count < 0 && errno != EINTR) fail_with_errno("write", path);
        if (count > 0) contents.remove_prefix(static_cast<size_t>(count));
    }
}

}  // namespace

std::string read_file(const Path& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (file.number() < 0 || fstat(file.number(), &status) != 0) fail_with_errno("read", path);
    if (S_ISCHR(status.st_mode)) fail("cannot read {}: it is a device, not a file", path.string());
    note_input(path);

    // One spare byte lets the read that finds the end happen without growing.
    std::string contents;
    reserve_large(contents, static_cast<size_t>(status.st_size) + 1);
    contents.resize(static_cast<size_t>(status.st_size) + 1);
    size_t filled = 0;
    while (true) {
        if (filled == contents.size()) contents.resize(2 * filled + 4096);
        const ssize_t count = read(file.number(), &contents[filled], contents.size() - filled);
        if (count == 0) break;
        if (count < 0 && errno != EINTR) fail_with_errno("read", path);
        if (count > 0) filled += static_cast<size_t>(count);
    }
    contents.resize(filled);
    return contents;
}

std::string read_text(const Path& path) {
    return decode_text(read_file(path), path.string());
}

void write_file(const Path& path, std::string_view contents) {
    struct stat old {};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        // A pipe or a device must be written to, not replaced.
        const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
        return write_all(file, contents, path);
    }
    const Path target = exists ? std::filesystem::canonical(path) : path;
    const Path folder = folder_of(target);
    const auto fill = [&](const Descriptor& file) {
        if (exists && file.number() >= 0) fchmod(file.number(), old.st_mode & 0777U);
        write_all(file, contents, path);
    };
    // A file with no name vanishes with its process, even one that is killed.
    const Descriptor nameless(open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
    if (nameless.number() >= 0) fill(nameless);
    if (give_name(nameless, target.c_str())) return;

    // Only `rename` can replace a file, and it needs a name to start from.
    const UnfinishedFile unfinished(folder);
    if (!give_name(nameless, unfinished.name())) {
        // Some file systems, such as NFS, have no nameless files.
        Descriptor file(open(unfinished.name(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
        fill(file);
        if (!file.close()) fail_with_errno("write", path);
    }
    if (rename(unfinished.name(), target.c_str()) != 0) fail_with_errno("write", path);
}

void remove_unfinished_files(const Path& folder) {
    std::error_code error;
    for (const Path& file : std::filesystem::directory_iterator(folder, error)) {
        const std::string stem = file.stem();
        if (!stem.starts_with(unfinished_prefix) || file.extension() != ".part") continue;
        const std::optional<pid_t> writer = text_as<pid_t>(stem.substr(unfinished_prefix.size()));
        if (writer > 0 && kill(*writer, 0) != 0 && errno == ESRCH) remove(file, error);
    }
}

void require_writable(const Path& path) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
        fail("cannot write {}: it is a folder", path.string());
    }
    require_not_input(path);
    if (access(folder_of(path).c_str(), W_OK) != 0) fail_with_errno("write", path);
}

void make_folder(const Path& path) {
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (error) fail("cannot create the folder {}: {}", path.string(), error.message());
}

bool lies_in(const Path& file, std::span<const Path> folders) {
    const std::string normal = file.lexically_normal();
    return std::ranges::any_of(folders, [&](const Path& folder) {
        const size_t at = normal.find(("/" / folder / "").native());
        return folder.is_absolute() ? at == 0 : at != std::string::npos;
    });
}

Path folder_from_environment(std::initializer_list<std::pair<const char*, const char*>> places) {
    for (const auto& [variable, below] : places) {
        const char* value = std::getenv(variable);
        if (value != nullptr && *value != '\0') return std::string(value) + below;
    }
    return {};
}

Path own_folder() {
    std::error_code error;
    return std::filesystem::read_symlink("/proc/self/exe", error).parent_path();
}

Path own_library_folder() {
    std::error_code error;
    const Path built = own_folder() / "lib/nancast";
    return is_directory(built, error) ? built : own_folder().parent_path() / "lib/nancast";
}

std::string extension_of(const Path& path) {
    return to_lower(path.extension().string());
}

TemporaryFolder::TemporaryFolder() : cleanup_(std::make_unique<ExitCleanup>([this] { remove(); })) {
    const char* const named = std::getenv("TMPDIR");
    const Path parent = named != nullptr && *named != '\0' ? named : "/tmp";
    std::string name = absolute(parent / "nancast-XXXXXX");
    const auto held = hold_off_interrupts();
    if (mkdtemp(name.data()) == nullptr) fail_with_errno("create a temporary folder in", parent);
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    remove();
}

void TemporaryFolder::remove() const {
    // At an interrupt, another thread may add a file while this one removes the rest.
    for (int attempt = 0; attempt < 10; ++attempt) {
        std::error_code error;
        std::filesystem::remove_all(path_, error);
        if (!error) return;
    }
}

}  // namespace nancast
