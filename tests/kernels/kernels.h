// Small jobs around a kernel's text.
#pragma once

#include <algorithm>
#include <cmath>

#include "cuda/nvrtc.h"
#include "raycast/code/kernel_code.h"
#include "raycast/scene/shapes.h"
#include "support/devices.h"
#include "support/files.h"

#define SKIP_WITHOUT_NVRTC() \
    if (!nancast::cuda::has_nvrtc()) GTEST_SKIP() << "needs NVRTC"

namespace nancast::test {

/// `helpers`, then a `shade(s, scene)` with this body, which starts on the line after them.
inline std::string shade_with(const std::string& body, const std::string& helpers = "") {
    return helpers +
           "__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) "
           "{" +
           body + "}\n";
}

inline UserKernel kernel_of(std::string text, std::vector<std::string> defines = {}) {
    return {"mine.cu", std::move(text), false, {}, std::move(defines)};
}

/// A kernel of tests/kernels/code.
inline UserKernel kernel_file(const std::string& name, std::vector<std::string> defines = {}) {
    const Path path = source_path("tests/kernels/code/" + name);
    return {path, read_file(path), true, {}, std::move(defines)};
}

/// Every pixel has the same ray, down -z, which hits a face with the edge (2,2,0) at distance 1.
inline Job job_on_one_face(UserKernel kernel, std::string_view variant = "default",
                           Size size = {1, 1}) {
    MeshBuilder mesh("one face");
    mesh.add_triangle({0, 0, 0}, {2, 2, 0}, {0, 2, 0}, {1, 1, 1});
    Job job;
    job.model = std::make_shared<Model>(mesh.finish());
    job.kernel = std::make_shared<UserKernel>(std::move(kernel));
    job.rays = std::make_shared<RayImage>(size, StoredRay{{0.5, 1, 1}, {0, 0, -1}});
    job.size = size;
    job.variant = parse_variant(variant);
    return job;
}

inline std::shared_ptr<const KernelCode> ptx_of(const Job& job) {
    return compile_kernel(job, Entry::plain, Stage::ptx);
}

/// On each device that runs PTX.
class OnPtxDevice : public OnDevice {
protected:
    void SetUp() override {
        SKIP_WITHOUT_NVRTC();
        OnDevice::SetUp();
    }

    static Frame run(Job job) {
        job.arch = device().arch();
        return device().render(job);
    }

    static Job example_job(const std::string& name, std::string_view variant = "default",
                           Size size = {64, 48}) {
        Request request;
        request.example = name;
        request.size = size;
        request.variant = parse_variant(variant);
        return job_for(request);
    }
};

}  // namespace nancast::test
