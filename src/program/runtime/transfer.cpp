#include "program/runtime/transfer.h"

#include <cstring>

namespace nancast::program::runtime {
namespace {

bool is_empty_box(cudaExtent extent) {
    return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

/// Null for the host's ordinary memory.
const Allocation* allocation_under(const Memory& memory, const Strided& box, cudaExtent extent,
                                   bool is_on_device) {
    require(box.start != nullptr);
    const bool is_one_row = extent.height == 1 && extent.depth == 1;
    require(is_one_row || extent.width <= box.pitch, cudaErrorInvalidPitchValue);
    require(extent.depth == 1 || extent.height <= box.rows_per_slice);
    const Allocation* found = memory.find(box.start);
    if (found == nullptr) {
        require(!is_on_device && !Memory::is_reserved(box.start));
        return nullptr;
    }
    // On a GPU too, only kernels can reach the heap.
    require(found->kind != Allocation::Kind::heap);
    const std::byte* next = box.start;
    for (const size_t step : {checked_size(box.pitch, box.rows_per_slice, extent.depth - 1),
                              checked_size(box.pitch, extent.height - 1, 1), extent.width}) {
        require(found->holds(next, step));
        next += step;
    }
    return found;
}

template <class Visit>
void for_each_row(cudaExtent extent, Visit visit) {
    for (size_t z = 0; z < extent.depth; ++z) {
        for (size_t y = 0; y < extent.height; ++y) visit(y, z);
    }
}

void report_host_write(Monitor& monitor, const Strided& to, cudaExtent extent) {
    for (size_t z = 0; z < extent.depth; ++z) {
        monitor.host_wrote(address_of_pointer(to.row(0, z)), extent.width, extent.height,
                           std::max(to.pitch, extent.width));
    }
}

}  // namespace

Strided box_in(const CudaArray& array, cudaPos corner, cudaExtent extent) {
    const auto fits = [](size_t start, size_t count, size_t size) {
        return start <= size && count <= size - start;
    };
    require(fits(corner.x, extent.width, array.row_bytes()) &&
            fits(corner.y, extent.height, array.rows()) &&
            fits(corner.z, extent.depth, array.slices()));
    Strided box(array.data, array.row_bytes(), array.rows());
    box.start = box.row(corner.y, corner.z) + corner.x;
    return box;
}

void copy_box(const Memory& memory, const Strided& to, const Strided& from, cudaExtent extent,
              cudaMemcpyKind kind) {
    require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    if (is_empty_box(extent)) return;
    const bool is_within = kind == cudaMemcpyDeviceToDevice;
    const Allocation* target =
        allocation_under(memory, to, extent, is_within || kind == cudaMemcpyHostToDevice);
    const Allocation* source =
        allocation_under(memory, from, extent, is_within || kind == cudaMemcpyDeviceToHost);
    for_each_row(extent, [&](size_t y, size_t z) {
        std::memmove(to.row(y, z), from.row(y, z), extent.width);
    });

    Monitor* monitor = emulator_monitor();
    if (monitor != nullptr) monitor->host_read(address_of_pointer(from.start));
    if (monitor == nullptr || target == nullptr) return;
    if (source == nullptr || source->is_on_host() || source->kind == Allocation::Kind::array)
        return report_host_write(*monitor, to, extent);
    for_each_row(extent, [&](size_t y, size_t z) {
        monitor->copied(address_of_pointer(to.row(y, z)), address_of_pointer(from.row(y, z)),
                        extent.width);
    });
}

void fill_box(const Memory& memory, const Strided& to, int value, cudaExtent extent) {
    if (is_empty_box(extent)) return;
    allocation_under(memory, to, extent, true);
    for_each_row(extent,
                 [&](size_t y, size_t z) { std::memset(to.row(y, z), value, extent.width); });
    if (Monitor* monitor = emulator_monitor()) report_host_write(*monitor, to, extent);
}

}  // namespace nancast::program::runtime
