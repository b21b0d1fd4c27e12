#include "raycast/frame_workload.h"

#include <cstddef>

#include "raycast/code/kernel_code.h"
#include "raycast/values/binding.h"

namespace nancast {
namespace {

/// For a user's kernel, where the job has none.
constexpr double emulator_timeout_seconds = 120;

/// Room for long loops of the user's, and for each ray to test every face in a -G build. A limit
/// in seconds replaces it, so that a kernel which is only slow can be allowed to finish.
uint64_t step_limit(const Job& job) {
    if (job.timeout || !job.kernel) return UINT64_MAX;
    const uint64_t faces = job.model->mesh().faces.size();
    const uint64_t rays = job.variant.accel == Accel::all_pairs ? 16 + job.ao : 1;
    return (100'000'000 + faces * rays * 1000) * job.samples;
}

}  // namespace

Workload frame_outputs(const Job& job, std::shared_ptr<const Code> code) {
    const size_t area = job.region_size().area();
    return {std::move(code),
            {{"the frame's pixels", Buffer::Kind::scratch, area * sizeof(Pixel)},
             {"the frame's hits", Buffer::Kind::scratch, area * sizeof(PixelHit)}},
            {},
            {pixel_output, hit_output}};
}

std::vector<Value> frame_arguments(const Job& job, const FrameData& inputs) {
    return {Value::of(inputs, {{offsetof(FrameData, pixels), pixel_output.buffer},
                               {offsetof(FrameData, hits), hit_output.buffer}}),
            Value::of(frame_settings(job))};
}

Workload plain_workload(const Job& job, std::shared_ptr<const Code> code, const FrameData& inputs) {
    Workload workload = frame_outputs(job, std::move(code));
    Launch launch{frame_kernel_name,
                  {block_count(job.order(), job.region())},
                  {block_size},
                  frame_arguments(job, inputs)};
    if (job.variant.params == ParamPassing::constant) {
        launch.variables.push_back({"nancast_settings", launch.arguments[1]});
    }
    workload.launches.push_back(std::move(launch));
    add_bound_values(job, workload);
    return workload;
}

Workload host_workload(const Job& job, const Tree* tree) {
    const Mesh& mesh = job.model->mesh();
    FrameData inputs = host_frame_data(job);
    if (tree == nullptr) tree = &job.model->host_tree();
    inputs.tree = tree->view();
    Workload workload = plain_workload(job, compile_kernel(job, Entry::plain, Stage::ptx), inputs);
    const auto add = [&](const char* name, const auto& values) {
        if (!values.empty()) workload.add(Buffer::input(name, values));
    };
    add("the tree's nodes", tree->nodes);
    add("the tree's triangles", tree->triangles);
    add("the mesh's positions", mesh.positions);
    add("the mesh's faces", mesh.faces);
    add("the mesh's normals", mesh.normals.values);
    add("the mesh's normal indices", mesh.normals.corners);
    add("the mesh's colours", mesh.colors.values);
    add("the mesh's colour indices", mesh.colors.corners);
    add("the mesh's texture coordinates", mesh.uvs.values);
    add("the mesh's texture indices", mesh.uvs.corners);
    add("the mesh's face colours", mesh.face_colors);
    add("the mesh's textured faces", mesh.textures.faces);
    add("the mesh's samplers", mesh.textures.samplers);
    add("the mesh's texels", mesh.textures.texels);
    add("the levels of the mesh's texels", mesh.textures.levels);
    if (job.rays) add("the rays", job.rays->pixels);
    workload.owners.insert(workload.owners.end(), {job.model, job.rays});
    workload.step_limit = step_limit(job);
    if (job.kernel) workload.timeout = job.timeout.value_or(emulator_timeout_seconds);
    return workload;
}

ptx::ThreadId thread_of_pixel(const Job& job, PixelPosition pixel) {
    const Region region = job.region();
    const Cell cell = cell_of(job.order());
    const U32 columns = pieces(static_cast<U32>(region.width), cell.width);
    const U32 row = static_cast<U32>(pixel.y - region.y) / cell.height;
    const U32 column = static_cast<U32>(pixel.x - region.x) / cell.width;
    U32 thread = (row * columns + column) * cell.width * cell.height;
    for (PixelPosition at{};; ++thread) {
        pixel_of_thread(job.order(), region, thread, at);
        if (at.x == pixel.x && at.y == pixel.y) break;
    }
    return {{thread / block_size, 0, 0}, {thread % block_size, 0, 0}};
}

PixelPosition pixel_of_thread(const Job& job, const ptx::ThreadId& thread) {
    PixelPosition pixel{};
    pixel_of_thread(job.order(), job.region(), thread.block.x * block_size + thread.thread.x,
                    pixel);
    return pixel;
}

Frame read_frame(const Job& job, DeviceKind device, const Run& run) {
    Frame frame{{device, job.variant, {}, run.milliseconds},
                Image<Pixel>(job.region_size()),
                Image<PixelHit>(job.region_size())};
    run.read(pixel_output.buffer, 0, std::as_writable_bytes(std::span(frame.pixels.pixels)));
    run.read(hit_output.buffer, 0, std::as_writable_bytes(std::span(frame.hits.pixels)));
    frame.counts = count_pixels(frame.pixels.pixels);
    return frame;
}

}  // namespace nancast
