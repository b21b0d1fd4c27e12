// Work for a device, as plain data: code, memory, and the launches that use them.
#pragma once

#include "compile/code.h"
#include "launch/layout.h"
#include "ptx/emulator.h"

namespace nancast {

struct Buffer {
    enum class Kind {
        input,    ///< `data` is host memory, which no kernel may write.
        copied,   ///< The run's own memory, at first a copy of the host memory at `data`.
        zeroed,   ///< The run's own memory, at first zeros.
        scratch,  ///< The run's own memory, which holds anything until it is written.
        lent,     ///< `data` is memory on the executor's own device, which is used in place.
    };

    std::string name;  ///< For messages: "the frame's pixels".
    Kind kind = Kind::scratch;
    size_t size = 0;
    const void* data = nullptr;
    /// Makes it the texels of a 2-D texture object, whose handle then stands for its address. The
    /// executor fills in the handle and the address. The pitch must be a multiple of 512.
    std::optional<ptx::Texture> texture{};

    // The rest is for a launch that was captured on a device. Only the emulator heeds it.

    uint64_t address = 0;  ///< Where the kernel sees it; 0 for anywhere.
    /// A file that has `data` at a multiple of the page size, so that a copy costs only the pages
    /// that are written.
    int file = -1;
    size_t file_offset = 0;
    /// What the launch left there. A replay must agree with this, where it is given.
    const void* result = nullptr;
    /// For each 32-bit word: `written`, `never_written`, or else the number of the block that
    /// writes it, from 1. Empty if all were written before the launch.
    std::span<const uint32_t> word_writers{};
    static constexpr uint32_t written = 0, never_written = UINT32_MAX;

    template <class T>
    static Buffer input(std::string name, const std::vector<T>& values) {
        return {std::move(name), Kind::input, values.size() * sizeof(T), values.data()};
    }
};

/// The bytes of an argument or a variable.
struct Value {
    /// The executor adds a buffer's address to the 64-bit offset that stands `at` this byte.
    struct Pointer {
        size_t at;
        size_t buffer;
    };

    std::vector<std::byte> bytes;
    std::vector<Pointer> pointers;

    template <class T>
    static Value of(const T& value, std::vector<Pointer> pointers = {}) {
        const std::span bytes = std::as_bytes(std::span(&value, 1));
        return {{bytes.begin(), bytes.end()}, std::move(pointers)};
    }
    static Value address_of(size_t buffer) { return of(uint64_t{0}, {{0, buffer}}); }
};

/// What goes into a `__device__` or `__constant__` variable.
struct VariableValue {
    std::string name;
    Value value;
    size_t offset = 0;
    bool may_be_absent = false;  ///< A compiler may drop a variable that nothing reads.
};

struct Launch {
    std::string kernel;
    ptx::Dim3 grid{};
    ptx::Dim3 block{};
    std::vector<Value> arguments{};
    std::vector<VariableValue> variables{};  ///< Filled first, and for this run alone.
    // Only the emulator heeds the rest.
    uint32_t dynamic_shared_bytes = 0;
    std::vector<ptx::Texture> textures{};
    /// The only blocks to run, by rising number; empty for all.
    std::vector<uint64_t> blocks{};

    size_t thread_count() const { return volume(grid) * volume(block); }
};

/// A buffer that holds results, as an array of elements.
struct Output {
    size_t buffer = 0;
    Layout layout{};
};

/// One thread of a workload.
struct Thread {
    size_t launch = 0;
    ptx::ThreadId id{};
};

struct Workload {
    std::shared_ptr<const Code> code;
    std::vector<Buffer> buffers{};
    std::vector<Launch> launches{};  ///< They run in order.
    std::vector<Output> outputs{};   ///< Any first is the main one, such as a picture's colours.

    std::optional<double> timeout{};   ///< In seconds.
    uint64_t step_limit = 1ULL << 32;  ///< The instructions that one warp may run in the emulator.
    std::vector<std::shared_ptr<const void>> owners{};  ///< Of the memory that it points to.

    /// Returns its index.
    size_t add(Buffer buffer) {
        buffers.push_back(std::move(buffer));
        return buffers.size() - 1;
    }
    size_t element_count(const Output& output) const {
        return buffers[output.buffer].size / output.layout.bytes();
    }

    /// Threads are numbered through the launches, in each by block, with x running fastest.
    size_t thread_number(const Thread& thread) const;
    Thread numbered_thread(size_t number) const;
    size_t thread_count() const { return thread_number({launches.size()}); }
};

}  // namespace nancast
