#pragma once

#include <algorithm>
#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <optional>

namespace nancast {

/// Keeps the values that were asked for last. Safe from any thread: a value is made outside the
/// lock, and others who ask for it meanwhile wait for that result. A failure is not kept.
template <class Key, class Value>
class Recent {
public:
    /// Older values go once the weights add up to more than `capacity`. The newest always stays.
    explicit Recent(
        size_t capacity, std::function<size_t(const Value&)> weigh = [](const Value&) { return 1; })
        : capacity_(capacity), weigh_(std::move(weigh)) {}

    template <class Make>
    Value get(const Key& key, const Make& make) {
        std::unique_lock lock(mutex_);
        if (std::optional<Value> value = take(key, lock)) return std::move(*value);
        std::promise<Value> promise;
        const std::shared_future<Value> result = promise.get_future();
        const auto entry = entries_.insert(entries_.begin(), {key, result});
        lock.unlock();
        try {
            promise.set_value(make());
        } catch (...) {
            promise.set_exception(std::current_exception());
            lock.lock();
            entries_.erase(entry);
            throw;
        }
        lock.lock();
        entry->weight = weigh_(result.get());
        make_room();
        return result.get();
    }

    std::optional<Value> find(const Key& key) {
        std::unique_lock lock(mutex_);
        return take(key, lock);
    }

    /// Leaves a value that is still being made.
    void forget(const Key& key) {
        const std::lock_guard lock(mutex_);
        entries_.remove_if([&](const Entry& entry) { return entry.weight && entry.key == key; });
    }

private:
    struct Entry {
        Key key;
        std::shared_future<Value> value;
        std::optional<size_t> weight{};  ///< Unset until it is made; only its maker may erase it.
    };

    /// Unlocks if the key is known, since the value may have to be waited for.
    std::optional<Value> take(const Key& key, std::unique_lock<std::mutex>& lock) {
        const auto found = std::ranges::find(entries_, key, &Entry::key);
        if (found == entries_.end()) return std::nullopt;
        entries_.splice(entries_.begin(), entries_, found);
        const std::shared_future<Value> value = found->value;
        lock.unlock();
        return value.get();
    }

    void make_room() {
        size_t total = 0;
        entries_.remove_if([&](const Entry& entry) {
            const bool is_newest = total == 0;
            total += entry.weight.value_or(0);
            return entry.weight && !is_newest && total > capacity_;
        });
    }

    size_t capacity_;
    std::function<size_t(const Value&)> weigh_;
    std::mutex mutex_;
    std::list<Entry> entries_;  ///< The last used comes first.
};

}  // namespace nancast
