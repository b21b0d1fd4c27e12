#include "programdebug/store_layout.h"

#include <algorithm>

#include "ptx/observer.h"

namespace nancast::program {
namespace {

using TypesByWord = std::map<uint64_t, ptx::Type>;

class StoreTypes final : public ptx::BlockObserver {
public:
    explicit StoreTypes(const CapturedMemory& memory) : memory_(memory) {}

    void access(const ptx::Access& access) override {
        const uint64_t offset = access.memory.address - memory_.address;
        if (access.memory.space != ptx::Space::global || offset >= memory_.before.size) return;
        ptx::Type type = access.instruction->type;
        // A half is stored as 16 untyped bits, so only these two are ever known for reals.
        if (type != ptx::Type::f32 && type != ptx::Type::f64) {
            // A constant float is stored as an integer, which says nothing of its neighbours.
            const bool is_wide = size_of(type) == 8;
            const Number real =
                Number::of(access.operand, is_wide ? ptx::Type::f64 : ptx::Type::f32);
            type = is_wide ? ptx::Type::b64 : ptx::Type::b32;
            if (real.is_zero() || is_everyday(real)) {
                if (is_wide) guess = type;
                return;
            }
        }
        for (uint64_t at = offset; at < offset + access.memory.size; at += 4) types[at / 4] = type;
    }

    TypesByWord types;
    ptx::Type guess = ptx::Type::b32;  ///< For a word of which no store says more.

private:
    const CapturedMemory& memory_;
};

/// Nothing if two stores disagree in a record of that many words.
std::optional<TypesByWord> folded(const TypesByWord& types, uint64_t words) {
    TypesByWord record;
    for (const auto& [word, type] : types) {
        if (record.try_emplace(word % words, type).first->second != type) return std::nullopt;
    }
    return record;
}

}  // namespace

bool is_everyday(const Number& number) {
    return std::abs(number.value()) > 1e-20 && std::abs(number.value()) < 1e20;
}

StoreLayout::StoreLayout(const CaptureSubject& subject, const CapturedMemory& memory,
                         const std::set<uint32_t>& threads) {
    constexpr uint64_t longest_record = 256, longest_trace = 1 << 25;
    Workload workload = subject.workload(subject.scope(), emulator());
    workload.step_limit = longest_trace;
    StoreTypes stores(memory);
    for (const uint32_t thread : threads) trace(workload, {0, subject.thread(thread).id}, stores);

    const uint64_t all_words = (memory.before.size + 3) / 4;
    uint64_t words = 1;
    while (words < all_words && (all_words % words != 0 || !folded(stores.types, words)))
        words = words < longest_record ? words + 1 : all_words;
    record_.assign(words, stores.guess);
    for (const auto& [word, type] : stores.types) record_[word % words] = type;
}

}  // namespace nancast::program
