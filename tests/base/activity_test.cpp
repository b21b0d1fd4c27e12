#include "base/activity.h"

#include <gtest/gtest.h>

#include <thread>

namespace nancast::test {
namespace {

void wait_in(const char* work, int milliseconds) {
    const Activity activity(work);
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

TEST(Activity, ALongWaitIsNamedOnceByItsInnermostWork) {
    const auto work = [] {
        Activity::report_waits();
        const Activity outer("the whole");
        wait_in("a quick part", 0);
        wait_in("a slow part", 3500);
        std::_Exit(0);
    };
    EXPECT_EXIT(work(), testing::ExitedWithCode(0), "^working: a slow part\n$");
}

}  // namespace
}  // namespace nancast::test
