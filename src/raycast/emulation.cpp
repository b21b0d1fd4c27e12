#include "raycast/emulation.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "base/error.h"
#include "ptx/contraction.h"
#include "raycast/code/kernel_source.h"

namespace nancast {
namespace {

template <class T>
ptx::Buffer input_buffer(const std::vector<T>& values, const char* name) {
    return {values.data(), values.size() * sizeof(T), false, name};
}

std::vector<ptx::Buffer> frame_buffers(const Job& job, const FrameData& data) {
    const Mesh& mesh = job.model->mesh();
    const Tree& tree = job.model->host_tree();
    std::vector<ptx::Buffer> buffers = {
        input_buffer(tree.nodes, "the tree's nodes"),
        input_buffer(tree.triangles, "the tree's triangles"),
        input_buffer(mesh.positions, "the mesh's positions"),
        input_buffer(mesh.faces, "the mesh's faces"),
        input_buffer(mesh.normals.values, "the mesh's normals"),
        input_buffer(mesh.normals.corners, "the mesh's normal indices"),
        input_buffer(mesh.colors.values, "the mesh's colours"),
        input_buffer(mesh.colors.corners, "the mesh's colour indices"),
        input_buffer(mesh.uvs.values, "the mesh's texture coordinates"),
        input_buffer(mesh.uvs.corners, "the mesh's texture indices"),
        input_buffer(mesh.face_colors, "the mesh's face colours"),
    };
    if (job.rays) buffers.push_back(input_buffer(job.rays->pixels, "the rays"));
    const size_t area = Size{data.region.width, data.region.height}.area();
    buffers.push_back({data.pixels, area * sizeof(Pixel), true, "the frame's pixels"});
    buffers.push_back({data.hits, area * sizeof(PixelHit), true, "the frame's hits"});
    std::erase_if(buffers, [](const ptx::Buffer& buffer) { return !buffer.data; });
    return buffers;
}

/// Room for long loops of the user's, and for each ray to test every face in a -G build. A limit
/// in seconds replaces it, so that a kernel which is only slow can be let finish.
uint64_t step_limit(const Job& job) {
    if (job.timeout || !job.kernel) return UINT64_MAX;
    const uint64_t faces = job.model->mesh().faces.size();
    const uint64_t rays = job.variant.accel == Accel::all_pairs ? 16 + job.ao : 1;
    return 100'000'000 + faces * rays * 1000;
}

std::string_view advice_for(ptx::Stop::Kind kind) {
    switch (kind) {
        case ptx::Stop::Kind::endless_loop:
            return "If it is only slow, give it time with --timeout SECONDS.";
        case ptx::Stop::Kind::timeout:
            return "Raise --timeout, lower --size, or look for a loop that doesn't end.";
        case ptx::Stop::Kind::unsupported:
            return "This kernel needs --device gpu.";
        default:
            return "`nancast explain` with the same options says more.";
    }
}

}  // namespace

ptx::Module contracted_module(std::string_view ptx) {
    ptx::Module module = ptx::parse(ptx);
    ptx::contract(module);
    return module;
}

EmulatedLaunch::EmulatedLaunch(const Job& job, ptx::Program& program, const FrameData& data)
    : data_(data), settings_(frame_settings(job)), order_(job.variant.order) {
    program.reset_variables();
    const std::span<std::byte> constant = program.variable(settings_variable_name);
    if (constant.size() == sizeof settings_)
        std::memcpy(constant.data(), &settings_, sizeof settings_);
    launch.kernel = frame_kernel_name;
    launch.grid.x = block_count(order_, data.region);
    launch.block.x = block_size;
    launch.arguments = {&data_, &settings_};
    launch.buffers = frame_buffers(job, data);
    launch.step_limit = step_limit(job);
    launch.timeout_seconds = job.kernel ? job.timeout.value_or(emulator_timeout_seconds) : 0;
}

PixelPosition EmulatedLaunch::pixel_of(const ptx::ThreadId& thread) const {
    PixelPosition pixel{};
    pixel_of_thread(order_, data_.region, thread.block.x * block_size + thread.thread.x, pixel);
    return pixel;
}

std::string describe_stop(const ptx::Module& module, const ptx::Stop& stop, PixelPosition pixel) {
    std::vector<ptx::SourceLine> lines = ptx::source_lines(module, stop.stack);
    const auto is_users = [](const ptx::SourceLine& line) {
        return owner_of_file(line.file) == FileOwner::user;
    };
    if (std::ranges::any_of(lines, is_users)) std::erase_if(lines, std::not_fn(is_users));
    std::vector<std::string> places;
    places.reserve(lines.size());
    for (const ptx::SourceLine& line : lines)
        places.push_back(fmt::format("{}:{}", line.file, line.line));
    places.erase(std::unique(places.begin(), places.end()), places.end());

    constexpr size_t most_places = 6;
    std::string text = places.empty() ? "" : places[0] + ": ";
    text += fmt::format("{}, at pixel {},{}", stop.message, pixel.x, pixel.y);
    for (size_t i = 1; i < std::min(places.size(), most_places); ++i)
        text += "\n  called from " + places[i];
    return fmt::format("{}\n{}", text, advice_for(stop.kind));
}

}  // namespace nancast
