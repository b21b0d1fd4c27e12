#include "ptx/emulator/vectors.h"

namespace nancast::ptx {
namespace {

template <class Word, uint32_t count>
[[gnu::noinline]] NANCAST_VECTOR_CODE const Operation* run_and_restore(Warp& warp,
                                                                       const Operation& operation) {
    const uint32_t active = warp.active();
    Word kept[count][warp_size];
    for (uint32_t i = 0; i < count; ++i) {
        const Word* row = warp.row<Word>(operation.results[i]);
        NANCAST_ALL_LANES(lane) kept[i][lane] = row[lane] & unless_among<Word>(active, lane);
    }
    warp.run_only(operation.unmasked, operation);
    for (uint32_t i = 0; i < count; ++i) {
        Word* row = warp.row<Word>(operation.results[i]);
        NANCAST_ALL_LANES(lane) {
            row[lane] = kept[i][lane] | (row[lane] & ~unless_among<Word>(active, lane));
        }
    }
    return warp.proceed(operation);
}

template <class Word, uint32_t count>
const Operation* run_masked(Warp& warp, const Operation& operation) {
    return warp.has_diverged() ? run_and_restore<Word, count>(warp, operation)
                               : operation.unmasked(warp, operation);
}

template <class Word>
Handler masked_handler(uint32_t count) {
    return count == 1   ? run_masked<Word, 1>
           : count == 2 ? run_masked<Word, 2>
                        : run_masked<Word, 4>;
}

}  // namespace

Handler masked(Operation& operation, Handler vector) {
    if (!vector || !operation.is_masked || operation.result_count == 0) return vector;
    operation.unmasked = vector;
    return operation.results[0].is_wide() ? masked_handler<uint64_t>(operation.result_count)
                                          : masked_handler<uint32_t>(operation.result_count);
}

}  // namespace nancast::ptx
