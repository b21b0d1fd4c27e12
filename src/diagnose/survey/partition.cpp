#include "diagnose/survey/partition.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>

namespace nancast {

Partition::Partition(PixelRange range) : Partition(PatchedFrame{{0}, {WatchRecord{}}}, range) {}

Partition::Partition(const PatchedFrame& frame, PixelRange range) {
    std::map<std::array<uint64_t, 2>, U32> numbers;
    std::vector<PixelGroup> unsorted;
    for (size_t i = 0; i < frame.starts.size(); ++i) {
        const U32 next = i + 1 < frame.starts.size() ? frame.starts[i + 1] : range.end;
        const PixelRange run{std::max(frame.starts[i], range.begin), std::min(next, range.end)};
        if (run.begin >= run.end) continue;
        const auto [found, is_new] = numbers.try_emplace(
            std::bit_cast<std::array<uint64_t, 2>>(frame.records[i]), unsorted.size());
        if (is_new) unsorted.emplace_back().record = frame.records[i];
        PixelGroup& group = unsorted[found->second];
        group.pixels += run.end - run.begin;
        if (run.end - run.begin > group.longest.end - group.longest.begin) group.longest = run;
        ends.push_back(run.end);
        group_of_run.push_back(found->second);
    }
    std::vector<U32> order(unsorted.size()), rank(unsorted.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater<>(), [&](U32 i) { return unsorted[i].pixels; });
    for (const U32 number : order) {
        rank[number] = static_cast<U32>(groups.size());
        groups.push_back(unsorted[number]);
    }
    for (U32& number : group_of_run) number = rank[number];
}

}  // namespace nancast
