#pragma once

#include <sys/mman.h>

#include <memory>

namespace nancast {

/// Reserves room in a vector or string that may run to hundreds of megabytes, and asks for huge
/// pages behind it: faulting in small pages takes longer than filling them.
template <class Container>
void reserve_large(Container& container, size_t count) {
    constexpr size_t huge_page = size_t{2} << 20;
    container.reserve(count);
    void* memory = container.data();
    size_t bytes = count * sizeof(typename Container::value_type);
    if (std::align(huge_page, huge_page, memory, bytes) == nullptr) return;
    madvise(memory, bytes - bytes % huge_page, MADV_HUGEPAGE);
}

}  // namespace nancast
