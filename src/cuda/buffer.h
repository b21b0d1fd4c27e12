#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace nancast::cuda {

/// Owns memory on the GPU. An empty one has the address 0.
class Buffer {
public:
    Buffer() = default;
    explicit Buffer(size_t bytes);

    template <class T>
    explicit Buffer(const std::vector<T>& values) : Buffer(values.size() * sizeof(T)) {
        upload(values.data(), size());
    }

    size_t size() const { return memory_ ? size_ : 0; }
    unsigned long long address() const { return reinterpret_cast<size_t>(memory_.get()); }

    template <class T>
    T* as() const {
        return static_cast<T*>(memory_.get());
    }

    /// Makes room for at least `bytes`. A buffer that has to grow loses its contents.
    void reserve(size_t bytes);

    void upload(const void* source, size_t bytes);
    void clear(size_t bytes);

    /// The first `count` values, once earlier launches have ended.
    template <class T>
    std::vector<T> download(size_t count) const {
        std::vector<T> values(count);
        download(values.data(), count * sizeof(T));
        return values;
    }
    void download(void* target, size_t bytes) const;

private:
    struct Release {
        void operator()(void* memory) const;
    };

    std::unique_ptr<void, Release> memory_;
    size_t size_ = 0;
};

}  // namespace nancast::cuda
