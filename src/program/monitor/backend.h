// What the monitor needs of a device. There are two: the GPU's driver, and the emulator.
#pragma once

#include "program/capture/capture.h"
#include "program/monitor/monitor.h"

namespace nancast::program {

struct Span {
    Address begin = 0;
    uint64_t size = 0;
};

/// The memory that a watched copy may write, as a list and as a table on the device.
struct WritableMemory {
    std::vector<ptx::WritableRange> ranges;
    Address table = 0;
};

/// A patched module on the device.
class LoadedKernel {
public:
    virtual ~LoadedKernel() = default;

    virtual Address address_of(const std::string& variable) = 0;
    /// Only the emulator knows where a kernel stopped. A GPU's fault fails a later call.
    virtual std::optional<ptx::Stop> run(const KernelCall& call, const WritableMemory& memory) = 0;
};

/// A texture, with its texels if they lie in no memory that the monitor was told of.
struct TextureImage {
    ptx::Texture texture;
    std::vector<std::byte> texels{};
};

/// Work is done in the order of the calls. They fail with ErrorKind::device_lost after a fault.
class Backend {
public:
    virtual ~Backend() = default;

    /// 0 if there is no room.
    virtual Address allocate(size_t size) = 0;
    virtual void release(Address address) = 0;

    virtual void read(Address from, std::span<std::byte> target) = 0;
    virtual void write(Address to, std::span<const std::byte> bytes) = 0;
    virtual void copy(Address to, Address from, size_t size) = 0;
    /// `rows` of `count` words, `pitch` bytes apart.
    virtual void fill(Address to, uint32_t word, size_t count, size_t rows, size_t pitch) = 0;

    /// Waits for all of the program's work, and the monitor's.
    virtual void finish() = 0;

    /// Copies each range to its backup.
    virtual void save(const WritableMemory& memory) = 0;
    /// Copies back the words that have those stamps, and gives them their lasting ones.
    virtual void restore(const WritableMemory& memory, ptx::NewStamps stamps) = 0;
    /// The records that are not empty, in any order. It leaves them all empty.
    virtual std::vector<FlaggedThread> take_records(Address records, uint32_t threads) = 0;

    /// With at most so many registers for a thread.
    virtual std::unique_ptr<LoadedKernel> load(std::shared_ptr<const ptx::Module> module,
                                               const std::string& kernel, uint32_t registers) = 0;
    virtual std::vector<TextureImage> textures(const KernelCall& call) = 0;
    /// The value of a pointer to a module's function, if that follows from its index.
    virtual std::optional<uint64_t> pointer_to(uint32_t /*function*/) { return std::nullopt; }
    /// For just before a kernel that calls `malloc`. Gives the heap unless the monitor has it.
    virtual std::optional<Span> find_heap() { return std::nullopt; }
};

/// A device's memory that belongs to the monitor.
class OwnMemory {
public:
    explicit OwnMemory(Backend& backend) : backend_(backend) {}
    OwnMemory(const OwnMemory&) = delete;
    OwnMemory& operator=(const OwnMemory&) = delete;
    ~OwnMemory() { release(); }

    /// Gives whether it is new, and then holds anything. Fails if there is no room.
    bool reserve(size_t size);
    void release();
    Address address() const { return address_; }

private:
    Backend& backend_;
    Address address_ = 0;
    size_t size_ = 0;
};

/// Null in a program that nancast did not start.
std::unique_ptr<Monitor> make_monitor(std::unique_ptr<Backend> backend);

}  // namespace nancast::program
