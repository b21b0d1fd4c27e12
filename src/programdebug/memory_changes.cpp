#include "programdebug/memory_changes.h"

#include <cstring>

#include "base/demangle.h"
#include "diagnose/compare.h"
#include "programdebug/store_layout.h"

namespace nancast::program {
namespace {

/// Addresses differ from run to run, so a buffer is known by its variable, its site, its size and
/// the first word of the arguments that points into it.
using BufferIdentity = std::tuple<std::string, uint32_t, uint64_t, size_t>;

uint64_t bits_at(std::span<const std::byte> bytes, uint64_t offset, size_t size) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[offset], std::min<uint64_t>(size, bytes.size() - offset));
    return bits;
}

/// Leaves out those that can't be told apart.
std::map<BufferIdentity, const CapturedMemory*> buffers_by_identity(const SavedCapture& capture) {
    std::vector<const CapturedMemory*> given;
    for (const std::vector<uint8_t>& argument : capture.arguments) {
        for (size_t at = 0; at + 8 <= argument.size(); at += 8)
            given.push_back(capture.memory_at(bits_at(std::as_bytes(std::span(argument)), at, 8)));
    }
    std::map<BufferIdentity, const CapturedMemory*> buffers;
    for (const CapturedMemory& memory : capture.memory) {
        const auto slot = size_t(std::ranges::find(given, &memory) - given.begin());
        const auto [found, is_new] =
            buffers.try_emplace({memory.variable, memory.site, memory.before.size, slot}, &memory);
        if (!is_new || memory.is_heap || memory.stamps_after.size == 0) found->second = nullptr;
    }
    std::erase_if(buffers, [](const auto& entry) { return entry.second == nullptr; });
    return buffers;
}

/// A buffer as a launch left it.
struct LeftBuffer {
    std::optional<uint32_t> writer(uint64_t offset) const {
        return capture.thread_with(capture.view<uint32_t>(memory.stamps_after)[offset / 4]);
    }
    Number value(uint64_t offset, ptx::Type type) const {
        return Number::of(bits_at(capture.view(memory.after), offset, size_of(type)), type);
    }
    bool has_pointer(uint64_t offset) const {
        const uint64_t address = value(offset / 8 * 8, ptx::Type::u64).bits;
        // What the launch took from the device heap, or an unwritten buffer, may be in no capture.
        const auto is_near = [&](const CapturedMemory& piece) {
            constexpr uint64_t reach = uint64_t{1} << 38;
            return address - piece.address + reach < 2 * reach && address >> 32 != 0;
        };
        return std::ranges::any_of(capture.memory, is_near);
    }

    const SavedCapture& capture;
    const CapturedMemory& memory;
};

bool are_close_reals(uint64_t a, uint64_t b, ptx::Type type) {
    const Number first = Number::of(a, type), second = Number::of(b, type);
    return is_everyday(first) && are_close(first.value(), second.value(), rounding_share);
}

/// Bits of no known type are close if they are so as copied reals, or as the bytes of a colour.
bool are_close_bits(uint64_t a, uint64_t b, size_t size) {
    if (size == 8) {
        return are_close_reals(a, b, ptx::Type::f64) ||
               (are_close_bits(uint32_t(a), uint32_t(b), 4) && are_close_bits(a >> 32, b >> 32, 4));
    }
    if (a == b || are_close_reals(a, b, ptx::Type::f32)) return true;
    const auto gap = [&](int shift) {
        return std::abs(int(uint8_t(a >> shift)) - uint8_t(b >> shift));
    };
    return std::max(a, b) > UINT8_MAX && std::max({gap(0), gap(8), gap(16), gap(24)}) <= 1;
}

class BufferComparer {
public:
    BufferComparer(const CaptureSubject& subject, LeftBuffer ours, LeftBuffer theirs)
        : subject_(subject), ours_(ours), theirs_(theirs) {}

    MemoryChanges run() {
        uint64_t written = 0;
        for (uint64_t at = 0; at < ours_.memory.after.size; at += 4) {
            if (!ours_.writer(at) && !theirs_.writer(at)) continue;
            ++written;
            if (ours_.value(at, ptx::Type::u32) != theirs_.value(at, ptx::Type::u32) &&
                !(ours_.has_pointer(at) && theirs_.has_pointer(at)))
                differing_.push_back(at);
        }
        if (differing_.empty()) return {};
        MemoryChanges changes = judge(StoreLayout(subject_, ours_.memory, sample_writers()));
        return changes.moved > written / values_for_each_stray
                   ? changes
                   : MemoryChanges{changes.differing, 0, ""};
    }

private:
    std::set<uint32_t> sample_writers() const {
        constexpr size_t samples = 4;
        std::set<uint32_t> threads;
        for (size_t i = 0; i < samples; ++i) {
            const uint64_t offset = differing_[i * (differing_.size() - 1) / (samples - 1)];
            if (const std::optional<uint32_t> thread = ours_.writer(offset))
                threads.insert(*thread);
        }
        return threads;
    }

    /// The median size of a sample of the reals.
    double typical_size(const StoreLayout& layout) const {
        std::vector<double> sizes;
        const uint64_t stride = 4 * (ours_.memory.after.size / 65536 | 1);
        for (uint64_t at = 0; at < ours_.memory.after.size; at += stride) {
            const ptx::Type type = layout.type_at(at);
            const double size = std::abs(ours_.value(at - at % size_of(type), type).value());
            if (ptx::is_real(type) && ours_.writer(at) && std::isfinite(size) && size > 0)
                sizes.push_back(size);
        }
        const auto middle = sizes.begin() + std::ssize(sizes) / 2;
        std::ranges::nth_element(sizes, middle);
        return sizes.empty() ? 0 : *middle;
    }

    MemoryChanges judge(const StoreLayout& layout) const {
        const double negligible = negligible_share * typical_size(layout);
        MemoryChanges changes;
        uint64_t judged_end = 0;
        for (const uint64_t word : differing_) {
            if (word < judged_end) continue;
            const ptx::Type type = layout.type_at(word);
            const uint64_t offset = word - word % size_of(type);
            judged_end = offset + size_of(type);
            const Number was = ours_.value(offset, type), is = theirs_.value(offset, type);
            if (was.is_nan() && is.is_nan()) continue;
            ++changes.differing;
            const bool is_rounding =
                !ptx::is_real(type)
                    ? are_close_bits(was.bits, is.bits, size_of(type))
                    : !was.is_inf() && !is.is_inf() &&
                          are_close(was.value(), is.value(), rounding_share, negligible);
            if (is_rounding || was.is_nan() || is.is_nan()) continue;
            if (changes.moved++ == 0) changes.example = example(offset, was, is);
        }
        return changes;
    }

    std::string example(uint64_t offset, const Number& was, const Number& is) const {
        const std::string& name = subject_.name_of(ours_.memory);
        const std::string values =
            ptx::is_real(was.type)
                ? fmt::format("{} is {}, not {}", subject_.name_of(ours_.memory, offset),
                              is.decimal(), was.decimal())
                : fmt::format("the word at byte {} of {} is {}, not {}", offset, name, is.hex(),
                              was.hex());
        return fmt::format("{}, after launch {} ({})", values, theirs_.capture.launch,
                           plain_function_name(theirs_.capture.kernel));
    }

    const CaptureSubject& subject_;
    LeftBuffer ours_, theirs_;
    std::vector<uint64_t> differing_;  ///< The offsets of words.
};

}  // namespace

MemoryChanges memory_changes(const CaptureSubject& baseline, const SavedCapture& other) {
    const auto theirs = buffers_by_identity(other);
    MemoryChanges all;
    for (const auto& [identity, memory] : buffers_by_identity(*baseline.capture)) {
        const auto match = theirs.find(identity);
        if (match == theirs.end()) continue;
        const MemoryChanges changes =
            BufferComparer(baseline, {*baseline.capture, *memory}, {other, *match->second}).run();
        all.differing += changes.differing;
        all.moved += changes.moved;
        if (all.example.empty()) all.example = changes.example;
    }
    return all;
}

}  // namespace nancast::program
