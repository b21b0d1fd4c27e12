#pragma once

#include <bit>
#include <cstdint>
#include <map>

#include "program/runtime/api.h"

namespace nancast::program::runtime {

/// No two handles are ever equal, so a stale one is refused. The numbers below the first are left
/// for CUDA's own handles, such as cudaStreamPerThread.
inline uint64_t next_handle() {
    static uint64_t next = 0x100;
    return next++;
}

/// The objects of one kind that a program holds handles to.
template <class Handle, class Object, cudaError_t unknown = cudaErrorInvalidResourceHandle>
class Handles {
public:
    Handle add(Object object) {
        return std::bit_cast<Handle>(
            objects_.emplace(next_handle(), std::move(object)).first->first);
    }

    Object& at(Handle handle) {
        const auto found = objects_.find(std::bit_cast<uint64_t>(handle));
        require(found != objects_.end(), unknown);
        return found->second;
    }

    void remove(Handle handle) {
        require(objects_.erase(std::bit_cast<uint64_t>(handle)) == 1, unknown);
    }

    const std::map<uint64_t, Object>& all() const { return objects_; }

private:
    std::map<uint64_t, Object> objects_;
};

}  // namespace nancast::program::runtime
