#include "base/recent.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "base/error.h"

namespace nancast::test {
namespace {

TEST(RecentValues, DropTheLeastRecentlyUsedByWeight) {
    Recent<char, size_t> recent(10, [](size_t value) { return value; });
    const auto put = [&](char key, size_t value) { return recent.get(key, [=] { return value; }); };
    put('a', 4);
    put('b', 4);
    EXPECT_EQ(put('a', 9), 4U);
    put('c', 3);
    EXPECT_TRUE(recent.find('a') && recent.find('c') && !recent.find('b'));
    put('d', 50);
    EXPECT_TRUE(recent.find('d') && !recent.find('a') && !recent.find('c'));
    recent.forget('d');
    EXPECT_EQ(put('d', 1), 1U);
}

TEST(RecentValues, AreMadeOnceAndKeepNoFailure) {
    Recent<int, int> recent(2);
    EXPECT_THROW(recent.get(1, []() -> int { fail("not yet"); }), Error);
    std::atomic<int> made = 0;
    const auto get = [&] {
        return recent.get(1, [&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
            return ++made;
        });
    };
    std::future<int> other = std::async(std::launch::async, get);
    EXPECT_EQ(get(), 1);
    EXPECT_EQ(other.get(), 1);
}

}  // namespace
}  // namespace nancast::test
