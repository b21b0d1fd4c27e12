#include "support/devices.h"

#include "raycast/device.h"
#include "raycast/request/options.h"
#include "support/files.h"

namespace nancast::test {

Workspace& workspace() {
    // Never freed, since the driver may shut down first.
    static Workspace& shared = *new Workspace(make_device);
    return shared;
}

void OnDevice::SetUp() {
    const std::string missing = error_of([] { device(); });
    if (!missing.empty()) GTEST_SKIP() << missing;
}

std::string OnDevice::device_word() {
    return std::string(device_name(GetParam()));
}

Job OnDevice::job_for(Request request) {
    request.device = GetParam();
    Job job = workspace().job_for(request);
    workspace().device_for(request, job);
    return job;
}

std::string name_of_device(const testing::TestParamInfo<DeviceKind>& info) {
    return std::string(device_name(info.param));
}

}  // namespace nancast::test
