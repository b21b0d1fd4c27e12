#include "bench/sections.h"

namespace nancast::bench {

std::span<const Section> sections() {
    static constexpr Section all[] = {
        {"gpu", "Ray casting and tree building, beside Vulkan", measure_gpu_casting},
        {"cpu", "The same on the CPU, beside Embree", measure_cpu_casting},
        {"shading", "Textures and samples, beside a plain frame", measure_shading},
        {"emulator", "A frame in the emulator, beside the cpu device", measure_emulator},
        {"variants", "Compiling a variant, and loading it from the cache", measure_variant_loading},
        {"first-runs", "explain and compare, with nothing in any cache", measure_first_runs},
        {"explain", "Watching a frame, and explaining frames and pixels", measure_explaining},
        {"programs", "A whole program under nancast, beside compute-sanitizer", measure_programs},
        {"viewer", "Frames, switches and reloads in the window", measure_viewer},
        {"golden", "A suite of 100 golden tests", measure_golden_suite},
        {"start-up", "From the command to a PNG, at one and ten million triangles",
         measure_start_up},
    };
    return all;
}

Job Bench::subject() const {
    return scene_job(load_scene_mesh(options.subject), options.subject.camera);
}

Job Bench::large_subject() const {
    Mesh mesh = load_scene_mesh(options.subject);
    while (mesh.faces.size() < 1'000'000) mesh = split_triangles(mesh);
    return scene_job(std::move(mesh), options.subject.camera);
}

Device& Bench::best_device(DeviceKind fallback) const {
    Device* gpu = workspace.find_device(DeviceKind::gpu);
    return gpu != nullptr ? *gpu : workspace.device(fallback);
}

}  // namespace nancast::bench
