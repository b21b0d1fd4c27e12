#include "diagnose/watch/partition.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace nancast {

Partition::Partition(ElementRange range)
    : Partition({{0}, {ptx::Record{}}}, range, {&range.end, 1}) {}

Partition::Partition(const RecordRuns& runs, ElementRange range,
                     std::span<const uint32_t> launch_ends) {
    std::map<std::pair<size_t, ptx::Record>, uint32_t> numbers;
    std::vector<ElementGroup> unsorted;
    size_t index = 0, launch = 0;
    for (uint32_t begin = range.begin; begin < range.end; begin = ends.back()) {
        while (index + 1 < runs.starts.size() && runs.starts[index + 1] <= begin) ++index;
        while (launch_ends[launch] <= begin) ++launch;
        const uint32_t next = index + 1 < runs.starts.size() ? runs.starts[index + 1] : range.end;
        const ElementRange run{begin, std::min({next, launch_ends[launch], range.end})};

        const ptx::Record& record = runs.records[index];
        const auto [found, is_new] = numbers.try_emplace({launch, record}, unsorted.size());
        if (is_new) unsorted.push_back({record, launch, 0, begin, {}, false, false, {}});
        ElementGroup& group = unsorted[found->second];
        group.size += run.end - run.begin;
        if (run.end - run.begin > group.longest.end - group.longest.begin) group.longest = run;
        ends.push_back(run.end);
        group_of_run.push_back(found->second);
    }

    std::vector<uint32_t> order(unsorted.size()), rank(unsorted.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, {}, [&](uint32_t i) { return std::pair(unsorted[i].launch, ~unsorted[i].size); });
    for (const uint32_t number : order) {
        rank[number] = static_cast<uint32_t>(groups.size());
        groups.push_back(unsorted[number]);
    }
    for (uint32_t& number : group_of_run) number = rank[number];
}

}  // namespace nancast
