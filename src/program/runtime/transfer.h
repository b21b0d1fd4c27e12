// The one copy and the one fill that every form of cudaMemcpy and cudaMemset comes down to.
#pragma once

#include "program/runtime/device.h"

namespace nancast::program::runtime {

/// One end of a transfer. An extent's width is in bytes here, for an array too.
struct Strided {
    Strided(const void* start, size_t pitch = 0, size_t rows_per_slice = 0)
        : start(static_cast<std::byte*>(const_cast<void*>(start))),
          pitch(pitch),
          rows_per_slice(rows_per_slice) {}

    std::byte* row(size_t y, size_t z) const { return start + (z * rows_per_slice + y) * pitch; }

    std::byte* start;
    size_t pitch;  ///< Not looked at for a single row.
    size_t rows_per_slice;
};

/// The box at `corner` of an array, with x in bytes. It must lie inside.
Strided box_in(const CudaArray& array, cudaPos corner, cudaExtent extent);

/// An end that `kind` puts on the device must lie in one allocation.
void copy_box(const Memory& memory, const Strided& to, const Strided& from, cudaExtent extent,
              cudaMemcpyKind kind);

void fill_box(const Memory& memory, const Strided& to, int value, cudaExtent extent);

}  // namespace nancast::program::runtime
