// One test body for every device. Link nancast_test_devices.
#pragma once

#include <gtest/gtest.h>

#include "raycast/request/workspace.h"

namespace nancast::test {

/// With the program's own devices; shared by all tests of a process.
Workspace& workspace();

/// Skips a test whose device the machine lacks. Derive a fixture, write its TEST_Ps, then use
/// NANCAST_ON_DEVICES or NANCAST_ON_PTX_DEVICES.
class OnDevice : public testing::TestWithParam<DeviceKind> {
protected:
    void SetUp() override;

    static Device& device() { return workspace().device(GetParam()); }

    /// For `--device`.
    static std::string device_word();

    /// The request's job, for this device's architecture.
    static Job job_for(Request request);

    static Frame render(const Request& request) { return device().render(job_for(request)); }
};

std::string name_of_device(const testing::TestParamInfo<DeviceKind>& info);

}  // namespace nancast::test

#define NANCAST_ON_THESE_DEVICES(Fixture, ...)                          \
    INSTANTIATE_TEST_SUITE_P(On, Fixture, testing::Values(__VA_ARGS__), \
                             nancast::test::name_of_device)
#define NANCAST_ON_DEVICES(Fixture) \
    NANCAST_ON_THESE_DEVICES(Fixture, DeviceKind::gpu, DeviceKind::cpu, DeviceKind::emulator)
#define NANCAST_ON_PTX_DEVICES(Fixture) \
    NANCAST_ON_THESE_DEVICES(Fixture, DeviceKind::gpu, DeviceKind::emulator)
