#pragma once

#include <cstddef>

namespace nancast {

/// Asks for huge pages behind memory that has not been touched yet. A hint; it never fails.
void prefer_huge_pages(void* memory, size_t bytes);

/// For a vector or string that may run to hundreds of megabytes, where faulting in small pages
/// takes longer than filling them.
template <class Container>
void reserve_large(Container& container, size_t count) {
    container.reserve(count);
    prefer_huge_pages(container.data(), count * sizeof(typename Container::value_type));
}

}  // namespace nancast
