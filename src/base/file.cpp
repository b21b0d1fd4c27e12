#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/error.h"
#include "base/pages.h"
#include "base/text.h"

namespace nancast {
namespace {

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(); }

    int number() const { return number_; }
    bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

private:
    int number_;
};

[[noreturn]] void fail_with_errno(std::string_view verb, const Path& path) {
    fail("cannot {} {}: {}", verb, path.string(), std::strerror(errno));
}

// A fixed table, because the signal handler reads it.
std::array<std::atomic<const char*>, 256> unfinished_files;

/// A name beside the target, whose file is removed on an error or an interrupt.
class UnfinishedFile {
public:
    explicit UnfinishedFile(const Path& target) {
        static std::atomic<unsigned> serial;
        const unsigned number = serial++;
        name_ = target.parent_path() / fmt::format(".nancast-{}-{}.part", getpid(), number);
        slot_ = &unfinished_files[number % unfinished_files.size()];
        *slot_ = name_.c_str();
    }
    UnfinishedFile(const UnfinishedFile&) = delete;
    UnfinishedFile& operator=(const UnfinishedFile&) = delete;
    ~UnfinishedFile() {
        unlink(name_.c_str());
        *slot_ = nullptr;
    }

    const char* name() const { return name_.c_str(); }

private:
    std::string name_;
    std::atomic<const char*>* slot_;
};

void write_all(Descriptor& file, std::string_view contents, const Path& path) {
    if (file.number() < 0) fail_with_errno("write", path);
    while (!contents.empty()) {
        const ssize_t count = write(file.number(), contents.data(), contents.size());
        if (count < 0 && errno != EINTR) fail_with_errno("write", path);
        if (count > 0) contents.remove_prefix(static_cast<size_t>(count));
    }
    if (!file.close()) fail_with_errno("write", path);
}

void exit_on_interrupt(int signal) {
    // A second signal can reach another thread before this one has exited.
    static std::atomic<bool> is_exiting = false;
    if (is_exiting.exchange(true)) return;
    for (const auto& slot : unfinished_files) {
        if (const char* name = slot) unlink(name);
    }
    std::string_view line = "\nnancast: interrupted; no file was left half written\n";
    // Only a terminal has a ^C or a progress bar to get past.
    if (isatty(STDERR_FILENO) == 0) line.remove_prefix(1);
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
    _exit(128 + signal);
}

}  // namespace

std::string read_file(const Path& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (file.number() < 0 || fstat(file.number(), &status) != 0) fail_with_errno("read", path);
    if (S_ISCHR(status.st_mode)) fail("cannot read {}: it is a device, not a file", path.string());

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
        Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
        return write_all(file, contents, path);
    }
    const Path target = exists ? std::filesystem::canonical(path) : path;
    const UnfinishedFile unfinished(target);
    Descriptor file(open(unfinished.name(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (exists && file.number() >= 0) fchmod(file.number(), old.st_mode & 0777U);
    write_all(file, contents, path);
    if (rename(unfinished.name(), target.c_str()) != 0) fail_with_errno("write", path);
}

void require_writable(const Path& path) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
        fail("cannot write {}: it is a folder", path.string());
    }
    const Path folder = path.has_parent_path() ? path.parent_path() : Path(".");
    if (access(folder.c_str(), W_OK) != 0) fail_with_errno("write", path);
}

void make_folder(const Path& path) {
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (error) fail("cannot create the folder {}: {}", path.string(), error.message());
}

std::string extension_of(const Path& path) {
    return to_lower(path.extension().string());
}

void install_interrupt_handler() {
    std::signal(SIGINT, exit_on_interrupt);
    std::signal(SIGTERM, exit_on_interrupt);
    // Past `ulimit -f`, let the write fail and be reported like a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace nancast
