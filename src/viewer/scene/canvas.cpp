#include "viewer/scene/canvas.h"

#include <algorithm>

#include "base/stopwatch.h"
#include "raycast/request/options.h"

namespace nancast::viewer {
namespace {

std::string cost_key(const Shot& shot) {
    return fmt::format("{} {} {} {} {}", device_name(shot.setup->device->kind()),
                       variant_name(shot.job.variant), shot.job.ao,
                       shot.job.model->mesh().faces.size(), shot.job.kernel != nullptr);
}

/// Milliseconds for one pixel. It errs high, since too low a guess would freeze the view.
double guessed_cost(const Shot& shot) {
    const DeviceKind kind = shot.setup->device->kind();
    const double ray = kind == DeviceKind::gpu ? 1e-7 : kind == DeviceKind::cpu ? 2e-4 : 1e-2;
    const auto faces = double(shot.job.model->mesh().faces.size());
    return ray * (1 + shot.job.ao) *
           (shot.job.variant.accel == Accel::all_pairs ? 1 + faces / 30 : 1);
}

ResidentFrame render_and_copy(Device& device, const Job& job, Pixel* target) {
    Frame frame = device.render(job);
    if (job.show == Show::problems) paint_problems(*job.model, frame);
    std::ranges::copy(frame.pixels.pixels, target);
    return {frame, flagged_pixels(frame.pixels.pixels, flag::trouble)};
}

void add_counts(Counts& sum, const Counts& more, double weight) {
    sum.hit += uint64_t(double(more.hit) * weight);
    sum.nan += uint64_t(double(more.nan) * weight);
    sum.inf += uint64_t(double(more.inf) * weight);
}

}  // namespace

void Canvas::update(const std::array<Shot, side_count>& wanted) {
    if (worker_.busy()) return;
    const auto is_blank = [](const Task& task) {
        return task.is_pending() && !task.refinement.started() && !task.gathers;
    };
    // While the camera moves, both sides get a picture of one moment before either gets the next.
    if (std::ranges::none_of(tasks_, is_blank)) {
        for (size_t side = 0; side < side_count; ++side) {
            if (wanted[side] != tasks_[side].shot) restart(side, wanted[side]);
        }
    }
    auto next = std::ranges::find_if(tasks_, is_blank);
    if (next == tasks_.end()) next = std::ranges::find_if(tasks_, &Task::is_pending);
    if (next != tasks_.end()) {
        const auto side = size_t(next - tasks_.begin());
        try {
            start_step(side);
        } catch (const Error& error) {
            fail_step(side, error);
        }
    } else if (probe_.shot && !probe_.asked &&
               std::ranges::count(pictures_, probe_.shot, &Picture::shot) > 0) {
        start_probe();
    }
}

void Canvas::restart(size_t side, const Shot& shot) {
    Task& task = tasks_[side] = {};
    task.shot = shot;
    if (!shot) return pictures_[side].clear();
    task.gathers = pictures_[side].finished() && pictures_[side].shot.has_same_view(shot);
    const double cost = pixel_costs_.try_emplace(cost_key(shot), guessed_cost(shot)).first->second;
    // With literal params, each size of picture would be compiled apart.
    const bool can_preview =
        !task.gathers && !shot.job.rays && shot.job.variant.params != ParamPassing::literal;
    task.refinement = Refinement(shot.job.size, cost * shot.job.samples, can_preview);
}

void Canvas::start_step(size_t side) {
    const Task& task = tasks_[side];
    const RenderStep step = task.refinement.next();
    Job job = task.shot.job;
    job.size = step.size;
    job.part = step.region;

    Device& device = *task.shot.setup->device;
    auto* resident = dynamic_cast<ResidentDevice*>(&device);
    const bool is_painted = job.show == Show::problems;
    buffer_.resize(job.region_size());
    const PixelTarget target = buffer_.map(resident != nullptr && !is_painted);
    reason_for_copy_ =
        target.on_gpu != 0 ? ""
        : resident == nullptr
            ? fmt::format("the {} renders in host memory", device_name(device.kind()))
        : is_painted ? "problems are painted on the host"
                     : "CUDA can't share this OpenGL's buffers (" + buffer_.interop_failure() + ")";
    is_quick_ = step.is_whole() && !task.gathers;
    ++steps_;
    worker_.start(
        [=, this, &device](const auto&) -> Worker::Finish {
            device.prepare(job);
            const Stopwatch stopwatch;
            ResidentFrame frame = target.on_gpu != 0 ? resident->render_into(job, target.on_gpu)
                                                     : render_and_copy(device, job, target.on_host);
            return [this, side, step, frame = std::move(frame), time = stopwatch.milliseconds()] {
                take_step(side, step, frame, time);
            };
        },
        [this, side](const Error& error) { fail_step(side, error); });
}

void Canvas::take_step(size_t side, const RenderStep& step, const ResidentFrame& frame,
                       double milliseconds) {
    Task& task = tasks_[side];
    Picture& picture = pictures_[side];
    Layer& layer = picture.layer;
    const Size size = task.shot.job.size;
    buffer_.unmap();
    picture.version = new_version();
    if (!task.refinement.started() && !task.gathers) {
        if (!step.is_whole()) layer.pixels.resize(size);
        if (!step.is_whole() && !step.is_preview) layer.preview.blank();
        layer.rows = 0;
        picture.shot = task.shot;
        picture.label = variant_name(task.shot.variant());
        picture.is_linear_light = task.shot.job.show == Show::shaded;
        picture.spots.clear();
    }
    task.refinement.record(step, milliseconds);
    pixel_costs_[cost_key(task.shot)] = task.refinement.pixel_cost() / task.shot.job.samples;

    if (step.is_preview) {
        layer.preview.resize(step.size);
        layer.preview.copy_from(buffer_, 0);
        picture.counts = {};
        add_counts(picture.counts, frame.counts, double(size.area()) / double(step.size.area()));
        return;
    }
    if (step.is_whole())
        std::swap(layer.pixels, buffer_);
    else
        layer.pixels.copy_from(buffer_, step.region.y);
    if (!task.gathers) layer.rows = step.region.y + step.region.height;
    add_counts(task.counts, frame.counts, 1);
    task.milliseconds += frame.milliseconds;
    for (const U32 index : frame.troubled)
        task.troubled.push_back(index + U32(step.region.y * size.width));
    if (!task.refinement.finished()) return;
    picture.shot = task.shot;
    picture.counts = task.counts;
    picture.milliseconds = task.milliseconds;
    picture.spots = find_spots(task.troubled, size);
    finished_(picture);
}

void Canvas::fail_step(size_t side, const Error& error) {
    tasks_[side].failure = error;
    try {
        if (error.kind() == ErrorKind::device_lost) throw error;
        buffer_.unmap();
    } catch (const Error& worse) {
        buffer_.abandon();
        worker_.check_gpu(worse);
    }
}

std::optional<PixelHit> Canvas::hit_at(size_t side, PixelPosition pixel) {
    const Shot& shot = pictures_[side].shot;
    if (probe_.shot != shot || probe_.pixel.x != pixel.x || probe_.pixel.y != pixel.y) {
        probe_ = {shot, pixel, false, std::nullopt};
    }
    return probe_.hit;
}

void Canvas::start_probe() {
    probe_.asked = true;
    is_quick_ = true;
    Job job = probe_.shot.job;
    job.part = Region{probe_.pixel.x, probe_.pixel.y, 1, 1};
    worker_.start(
        [this, job, &device = *probe_.shot.setup->device](const auto&) -> Worker::Finish {
            return [this, hit = device.render(job).hits.pixels.front()] {
                // `hit_at` clears `asked` when it moves on to another pixel.
                if (probe_.asked) probe_.hit = hit;
            };
        },
        [](const Error&) {});
}

}  // namespace nancast::viewer
