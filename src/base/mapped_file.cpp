#include "base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "base/error.h"

namespace nancast {

MappedFile::MappedFile(const Path& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail("cannot read {}: {}", path.string(), std::strerror(errno));
    map(path, static_cast<size_t>(lseek(descriptor_, 0, SEEK_END)), PROT_READ);
}

MappedFile::MappedFile(const Path& path, size_t size)
    : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
    // Writing to a page for which the disk has no room would raise SIGBUS.
    errno = posix_fallocate(descriptor_, 0, static_cast<off_t>(size));
    map(path, errno == 0 ? size : SIZE_MAX, PROT_READ | PROT_WRITE);
}

MappedFile::~MappedFile() {
    munmap(bytes_.data(), bytes_.size());
    close(descriptor_);
}

void MappedFile::map(const Path& path, size_t size, int protection) {
    if (size == 0) return;
    void* const memory =
        size == SIZE_MAX ? MAP_FAILED : mmap(nullptr, size, protection, MAP_SHARED, descriptor_, 0);
    if (memory == MAP_FAILED) {
        const int error = errno;
        close(descriptor_);
        fail("can't map {}: {}", path.string(), std::strerror(error));
    }
    bytes_ = {static_cast<std::byte*>(memory), size};
}

}  // namespace nancast
