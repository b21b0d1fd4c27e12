#include "program/monitor/capturing.h"

#include <algorithm>
#include <cstring>

#include "program/capture/stamps.h"

namespace nancast::program {
namespace {

/// Up to so many bytes, all of a program's memory is saved: a pointer may lie outside its buffer.
constexpr size_t small_program = 16 << 20;

/// Adds the array of each word that may be a pointer. No types are needed for that.
void follow_pointers(std::span<const std::byte> bytes, const ProgramMemory& memory,
                     std::vector<Address>& found) {
    if (memory.allocations().empty()) return;
    const Address lowest = memory.allocations().begin()->first;
    const auto& [last, allocation] = *memory.allocations().rbegin();
    for (size_t at = 0; at + sizeof(Address) <= bytes.size(); at += sizeof(Address)) {
        Address word = 0;
        std::memcpy(&word, &bytes[at], sizeof word);
        if (word < lowest || word > last + allocation.size) continue;
        const std::optional<TrackedArray> array = memory.array_at(word);
        if (array && (found.empty() || found.back() != array->address))
            found.push_back(array->address);
    }
}

std::span<const std::byte> argument_of(const KernelCall& call, const WatchedKernel& kernel,
                                       size_t index) {
    return {static_cast<const std::byte*>(call.arguments[index]), kernel.parameter_sizes[index]};
}

std::span<uint32_t> as_words(std::vector<std::byte>& bytes) {
    return {reinterpret_cast<uint32_t*>(bytes.data()), bytes.size() / 4};
}

}  // namespace

std::vector<Address> roots_of(const KernelCall& call, const WatchedKernel& kernel,
                              const ProgramMemory& memory) {
    std::vector<Address> roots = kernel.variables;
    for (const Constant& constant : kernel.constants) roots.push_back(constant.address);
    for (size_t i = 0; i < kernel.parameter_sizes.size(); ++i)
        follow_pointers(argument_of(call, kernel, i), memory, roots);
    return roots;
}

Capturing::Capturing(JournalWriter& journal, Backend& backend, const ProgramMemory& memory,
                     WatchedCode& code, const WatchedKernel& kernel, const KernelCall& call,
                     const Capture& identity)
    : backend_(backend), memory_(memory), writer_(journal.folder, identity.launch) {
    capture_ = identity;
    capture_.unit_files = code.unit_files(journal.folder);
    capture_.bindings = code.bindings;
    for (size_t i = 0; i < kernel.parameter_sizes.size(); ++i) {
        const auto* first = static_cast<const uint8_t*>(call.arguments[i]);
        capture_.arguments.emplace_back(first, first + kernel.parameter_sizes[i]);
    }

    std::vector<Address> pending = roots_of(call, kernel, memory);
    for (const auto& [name, address, size] : code.constants) {
        const std::vector<std::byte> bytes = read(address, size);
        follow_pointers(bytes, memory, pending);
        capture_.constants.push_back(
            {name, writer_.add(bytes), memory.stamp_of_variable(address, size)});
    }
    for (const TextureImage& image : backend.textures(call)) {
        const Address address = capture_.textures.emplace_back(image.texture).address;
        if (const auto array = memory.array_at(address)) pending.push_back(array->address);
        if (image.texels.empty()) continue;
        const Blob texels = writer_.add(image.texels);
        capture_.memory.push_back({.address = address, .before = texels, .after = texels});
    }
    size_t total = 0;
    for (const auto& [address, allocation] : memory.allocations()) {
        if (allocation.kind != MemoryKind::heap) total += allocation.size;
    }
    for (const auto& [address, allocation] : memory.allocations()) {
        if (total <= small_program && allocation.kind != MemoryKind::heap && !allocation.is_pool)
            pending.push_back(address);
    }
    for (std::set<Address> saved; !pending.empty();) {
        const Address address = pending.back();
        pending.pop_back();
        if (saved.insert(address).second) add_memory(address, pending);
    }
    for (const FreedBuffer& freed : memory.freed()) {
        const auto points_to_it = [&](const std::vector<uint8_t>& argument) {
            return memmem(argument.data(), argument.size(), &freed.address, sizeof(Address)) !=
                   nullptr;
        };
        if (!memory.find(freed.address) && std::ranges::any_of(capture_.arguments, points_to_it))
            capture_.memory.push_back(
                {.address = freed.address, .site = freed.site, .is_freed = true});
    }
    writer_.commit();
    journal.note_capture(capture_.launch);
}

std::vector<std::byte> Capturing::read(Address address, size_t size) {
    std::vector<std::byte> bytes(size);
    backend_.read(address, bytes);
    return bytes;
}

void Capturing::add_memory(Address address, std::vector<Address>& pending) {
    const TrackedArray array = memory_.array_at(address).value();
    const TrackedBuffer& allocation = array.buffer;
    std::vector<std::byte> bytes = read(address, array.size);
    follow_pointers(bytes, memory_, pending);
    const Blob contents = writer_.add(bytes);

    // The watched copy has a heap of its own, so the real one's stamps would mislead.
    const bool is_heap = allocation.kind == MemoryKind::heap;
    bytes = read(array.stamps, is_heap ? 0 : (array.size + 3) / 4 * 4);
    for (uint32_t& word : as_words(bytes)) {
        if (capture_.thread_with(word)) word = stamp::unknown;
    }
    const Blob stamps = writer_.add(bytes);
    capture_.memory.push_back({address, allocation.variable, allocation.site, is_heap,
                               allocation.kind == MemoryKind::host_visible, contents, stamps,
                               contents, stamps});
}

void Capturing::add_watch(std::vector<FlaggedThread> flagged,
                          const std::optional<ptx::Stop>& stop) {
    std::ranges::sort(flagged, {}, &FlaggedThread::number);
    capture_.flagged = writer_.add(std::as_bytes(std::span(flagged)));
    if (stop) capture_.stopped_blocks = {linear_index(stop->thread.block, capture_.grid)};
    writer_.commit();
}

void Capturing::end(Capture::End end) {
    for (CapturedMemory& piece : capture_.memory) {
        const std::optional<TrackedArray> array = memory_.array_at(piece.address);
        if (end != Capture::End::finished || !array || array->address != piece.address) continue;
        std::vector<std::byte> stamps = read(array->stamps, (array->size + 3) / 4 * 4);
        const auto is_own = [&](uint32_t word) { return capture_.thread_with(word).has_value(); };
        if (std::ranges::none_of(as_words(stamps), is_own)) continue;
        piece.stamps_after = writer_.add(stamps);
        piece.after = writer_.add(read(piece.address, piece.before.size));
    }
    capture_.end = end;
    writer_.commit();
}

}  // namespace nancast::program
