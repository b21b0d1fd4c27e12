#include "raycast/subject.h"

#include <algorithm>

#include "base/error.h"
#include "raycast/code/kernel_code.h"
#include "raycast/kernel/pixel.h"

namespace nancast {
namespace {

/// In the order in which `flags_of_outputs` marks them.
constexpr const char* marked_outputs[] = {"the pixel's red",  "the pixel's green",
                                          "the pixel's blue", "the hit's t",
                                          "the hit's u",      "the hit's v"};

ptx::FileKind kind_of_kernel_header(const Path& file) {
    const auto is_among = [name = file.stem().string()](std::initializer_list<const char*> names) {
        return std::ranges::count(names, name) > 0;
    };
    if (is_among({"vector", "arithmetic"})) return ptx::FileKind::helper;
    if (is_among({"traversal"})) return ptx::FileKind::framework;
    const bool is_trusted = is_among({"box_test", "camera_ray", "moller_trumbore", "occlusion",
                                      "order", "samples", "tree", "views", "watertight"});
    return is_trusted ? ptx::FileKind::trusted : ptx::FileKind::built_in;
}

template <class T>
T written_as(std::span<const Written> written, const Output& output, T otherwise) {
    if (written.empty()) return otherwise;
    std::memcpy(&otherwise, written[output.buffer].words.data(), sizeof(T));
    return otherwise;
}

PixelHit written_hit(std::span<const Written> written) {
    return written_as(written, hit_output, PixelHit{scalar::infinity(), no_triangle});
}

/// The text lists only the first few.
void add_cast_rays(Facts& facts, std::span<const Number> marks, size_t most_rows) {
    constexpr const char* purposes[] = {"trace", "occluded", "camera", "secondary", "camera"};
    nlohmann::ordered_json& rays = facts.json["rays"] = nlohmann::ordered_json::array();
    for (; marks.size() >= marks_for_a_ray; marks = marks.subspan(marks_for_a_ray)) {
        const std::vector<Number> origin(&marks[1], &marks[4]), direction(&marks[4], &marks[7]);
        const char* kind = purposes[marks[0].bits % std::size(purposes)];
        const auto triangle = static_cast<int>(marks[9].value());
        if (rays.size() < most_rows) {
            facts.rows.emplace_back(
                fmt::format("ray {}", rays.size()),
                fmt::format(
                    "{} from ({}) along ({}): {}", kind, decimals(origin), decimals(direction),
                    triangle == no_triangle ? "nothing" : fmt::format("triangle {}", triangle)));
        }
        rays.push_back({{"kind", kind},
                        {"origin", origin},
                        {"direction", direction},
                        {"t_min", marks[7]},
                        {"t_max", marks[8]},
                        {"triangle", triangle}});
    }
    if (rays.size() > most_rows) {
        facts.rows.emplace_back(
            "", fmt::format("and {} more, which --json lists", rays.size() - most_rows));
    }
}

/// For each sample that began by the event, where its camera ray starts among the handovers.
std::vector<size_t> samples_begun(const ptx::History& history, ptx::EventId event) {
    std::vector<size_t> starts;
    const std::vector<ptx::EventId>& marks = history.handovers;
    for (size_t i = 0; i < marks.size() && marks[i] <= event; i += marks_for_a_ray) {
        if (history.events[marks[i]].operands[0] == uint64_t(CastPurpose::camera))
            starts.push_back(i);
    }
    return starts;
}

/// Whether the search for the camera's hit had ended by the event. A user's next ray has marks; the
/// built-in shading's has none, but it reads the face that was hit first.
bool follows_camera_ray(const Job& job, const ptx::History& history, ptx::EventId event) {
    const std::vector<ptx::EventId>& marks = history.handovers;
    const std::vector<size_t> samples = samples_begun(history, event);
    const size_t next_ray = samples.empty() ? 0 : samples.back() + marks_for_a_ray;
    if (next_ray < marks.size() && marks[next_ray] <= event) return true;
    using Read = ptx::History::Read;
    const auto reads_by = [&](ptx::EventId end) {
        return std::ranges::upper_bound(history.global_reads, end, {}, &Read::before);
    };
    return std::any_of(reads_by(samples.empty() ? 0 : marks[samples.back()]), reads_by(event),
                       [&](const Read& read) { return is_face_at_address(job, read.address); });
}

}  // namespace

std::vector<CastRay> cast_rays(std::span<const Number> handovers) {
    std::vector<CastRay> rays;
    for (; handovers.size() >= marks_for_a_ray; handovers = handovers.subspan(marks_for_a_ray)) {
        const auto at = [&](size_t i) { return static_cast<float>(handovers[i].value()); };
        rays.push_back({CastPurpose(handovers[0].bits) == CastPurpose::camera,
                        {{at(1), at(2), at(3)}, {at(4), at(5), at(6)}, at(7), at(8)},
                        static_cast<int>(handovers[9].value())});
    }
    return rays;
}

PixelFacts pixel_facts(const Job& job, Point pixel, std::span<const Written> written,
                       std::span<const Number> outputs) {
    const PixelHit hit = written_hit(written);
    PixelFacts facts{primary_ray(host_frame_data(job), frame_settings(job), {pixel.x, pixel.y}),
                     hit.triangle,
                     {hit.t, 0, 0},
                     written_as(written, pixel_output, Pixel{}).color};
    if (outputs.size() >= std::size(marked_outputs)) {
        facts.hit.u = static_cast<float>(outputs[4].value());
        facts.hit.v = static_cast<float>(outputs[5].value());
    }
    return facts;
}

Scope FrameSubject::scope() const {
    Scope scope{job_.variant, std::nullopt, job_.timeout};
    if (const auto& part = job_.part) scope.part = {part->x, part->y, part->width, part->height};
    return scope;
}

Job FrameSubject::job_in(const Scope& scope) const {
    Job job = job_;
    job.variant = scope.variant;
    job.timeout = scope.timeout;
    job.part.reset();
    if (const auto& part = scope.part) job.part = {part->x, part->y, part->width, part->height};
    return job;
}

std::shared_ptr<const Code> FrameSubject::code(const Scope& scope) const {
    return compile_kernel(job_in(scope), Entry::plain, Stage::ptx);
}

Workload FrameSubject::workload(const Scope& scope, const Executor& executor) const {
    return executor.is_gpu() ? device_.workload(job_in(scope), Device::Purpose::watching)
                             : host_workload(job_in(scope), tree_);
}

Workload FrameSubject::gpu_workload(const Scope& scope) const {
    return device_.workload(job_in(scope), Device::Purpose::picture);
}

bool FrameSubject::is_quick_to_emulate(const Scope& scope) const {
    // A larger mesh may have no tree on the host yet.
    constexpr size_t most_faces = 100'000;
    return scope.variant.accel == Accel::bvh && job_.samples <= 4 &&
           job_.model->mesh().faces.size() <= most_faces;
}

ptx::Conventions FrameSubject::conventions(const Code& code) const {
    ptx::Conventions conventions{
        [usual = Subject::conventions(code).kind_of_file](std::string_view file) {
            const ptx::FileKind kind = usual(file);
            return kind == ptx::FileKind::built_in ? kind_of_kernel_header(file) : kind;
        }};
    conventions.element_mark = "nancast_pixel";
    conventions.output_mark = "nancast_output";
    conventions.handover_mark = "nancast_handover";
    conventions.alarm_mark = "nancast_alarm";
    conventions.handovers_in_a_request = marks_for_a_ray;
    conventions.only_kernel = frame_kernel_name;
    // The user's code fills a Hit or a Ray, and never anything as large as a traversal's stack.
    conventions.largest_lent_variable = 64;
    return conventions;
}

Thread FrameSubject::thread_of(const Scope& scope, size_t element) const {
    const Point pixel = pixel_of(scope, element).value_or(Point{});
    return {0, thread_of_pixel(job_in(scope), {pixel.x, pixel.y})};
}

size_t FrameSubject::element_of(const Scope& scope, const Thread& thread) const {
    const PixelPosition pixel = pixel_of_thread(job_in(scope), thread.id);
    return element_at(scope, {pixel.x, pixel.y});
}

Counts FrameSubject::count_element(Layout /*layout*/, const uint32_t* words) const {
    const U32 flags = words[offsetof(Pixel, flags) / sizeof(U32)];
    return {.nan = (flags & flag::nan) != 0, .inf = (flags & flag::inf) != 0};
}

Counts FrameSubject::count(const Workload& workload, const Run& run, const Executor& executor,
                           std::optional<ElementRange> range) const {
    std::span pixels(static_cast<const Pixel*>(run.addresses[pixel_output.buffer]),
                     workload.element_count(pixel_output));
    if (range) pixels = pixels.subspan(range->begin, range->end - range->begin);
    return executor.is_gpu() ? device_.count(pixels) : count_pixels(pixels);
}

std::string FrameSubject::output_name(size_t number) const {
    return marked_outputs[number % std::size(marked_outputs)];
}

std::string FrameSubject::handover_remark() const {
    return "casts a ray that has the NaN in it, and so hits nothing";
}

/// Inside a traversal it is the triangle that was last read, and so is being tested.
Label FrameSubject::primitive(const Replayed& replay, ptx::EventId event, bool in_framework) const {
    const ptx::History& history = replay.history;
    const auto& reads = history.global_reads;
    // Without an `intersect` of theirs, the user's values meet no triangle there.
    const bool is_testing =
        in_framework &&
        (!job_.kernel || compile_kernel(job_, Entry::plain, Stage::ptx)->user_intersect);
    auto read = is_testing ? std::ranges::upper_bound(reads, event, {}, &ptx::History::Read::before)
                           : reads.begin();
    while (read != reads.begin()) {
        if (const LeafTriangle* leaf = triangle_at_address(job_, (--read)->address)) {
            return {"triangle", leaf->axes[0].id, follows_camera_ray(job_, history, event)};
        }
    }
    const std::vector<size_t> samples =
        job_.samples > 1 ? samples_begun(history, event) : std::vector<size_t>();
    if (samples.empty() || samples.back() + marks_for_a_ray > history.handovers.size())
        return {"triangle", written_hit(replay.written).triangle};
    const ptx::EventId hit = history.handovers[samples.back() + marks_for_a_ray - 1];
    return {"triangle", static_cast<int>(history.events[hit].operands[0])};
}

std::optional<uint32_t> FrameSubject::sample_of(const Replayed& replay, ptx::EventId event) const {
    if (job_.samples == 1) return std::nullopt;
    // What all samples have in common may be computed before the first.
    return static_cast<uint32_t>(std::max<size_t>(samples_begun(replay.history, event).size(), 1) -
                                 1);
}

Facts FrameSubject::request_facts(std::span<const Number> handovers) const {
    Facts facts;
    add_cast_rays(facts, handovers, 8);
    return facts;
}

Facts FrameSubject::facts(Point pixel, std::span<const Written> written,
                          std::span<const Number> outputs,
                          std::span<const Number> handovers) const {
    const PixelFacts seen = pixel_facts(job_, pixel, written, outputs);
    const std::vector<Number> origin = numbers_of(seen.ray.origin),
                              direction = numbers_of(seen.ray.direction),
                              hit = numbers_of(seen.hit);
    Facts facts{{{"origin", vector_text(origin)}, {"direction", vector_text(direction)}},
                {{"origin", origin},
                 {"direction", direction},
                 {"triangle", seen.triangle},
                 {"hit", nullptr}}};
    if (seen.triangle == no_triangle) {
        facts.rows.emplace_back("hit", "nothing");
    } else {
        facts.rows.emplace_back("hit", fmt::format("triangle {}", seen.triangle));
        facts.rows.emplace_back("t, u, v", vector_text(hit));
        facts.json["hit"] = {{"t", hit[0]}, {"u", hit[1]}, {"v", hit[2]}};
    }
    add_cast_rays(facts, handovers, 16);
    return facts;
}

}  // namespace nancast
