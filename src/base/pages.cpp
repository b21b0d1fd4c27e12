#include "base/pages.h"

#include <sys/mman.h>

#include <memory>

namespace nancast {

void prefer_huge_pages(void* memory, size_t bytes) {
    constexpr size_t huge_page = size_t{2} << 20;
    if (std::align(huge_page, huge_page, memory, bytes) == nullptr) return;
    madvise(memory, bytes - bytes % huge_page, MADV_HUGEPAGE);
}

}  // namespace nancast
