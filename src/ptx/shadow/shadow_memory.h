#pragma once

#include <unordered_map>

#include "ptx/shadow/history.h"

namespace nancast::ptx {

/// For each byte, the event that made it, or `never_stored`.
class ShadowMemory {
public:
    static constexpr EventId never_stored = no_index;

    EventId& at(const Extent& extent, uint64_t offset) {
        const uint64_t address = extent.address + offset;
        const uint64_t key = address / page_size * 8 + static_cast<uint64_t>(extent.space);
        const auto [page, is_new] = pages_.try_emplace(key);
        if (is_new) page->second.fill(never_stored);
        return page->second[address % page_size];
    }

    void clear(const Extent& extent) {
        for (uint64_t i = 0; i < extent.size; ++i) at(extent, i) = never_stored;
    }

    void copy(std::span<const Copy> copies) {
        for (const Copy& copy : copies) {
            for (uint64_t i = 0; i < copy.to.size; ++i) at(copy.to, i) = at(copy.from, i);
        }
    }

private:
    static constexpr uint64_t page_size = 64;
    std::unordered_map<uint64_t, std::array<EventId, page_size>> pages_;
};

}  // namespace nancast::ptx
