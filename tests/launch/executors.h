#pragma once

#include <gtest/gtest.h>

#include "launch/executor.h"
#include "support/files.h"

namespace nancast::test {

/// One test body for both executors. The parameter says whether it is the GPU.
class OnExecutor : public testing::TestWithParam<bool> {
protected:
    void SetUp() override {
        const std::string missing = error_of([] { executor(); });
        if (!missing.empty()) GTEST_SKIP() << missing;
    }

    static Executor& executor() { return GetParam() ? gpu_executor() : emulator(); }
};

#define NANCAST_ON_EXECUTORS(Fixture)                      \
    INSTANTIATE_TEST_SUITE_P(On, Fixture, testing::Bool(), \
                             [](const auto& info) { return info.param ? "gpu" : "emulator"; })

}  // namespace nancast::test
