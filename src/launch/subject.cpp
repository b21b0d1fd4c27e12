#include "launch/subject.h"

#include "base/error.h"

namespace nancast {

Workload Subject::gpu_workload(const Scope& scope) const {
    return workload(scope, gpu_executor());
}

ptx::Conventions Subject::conventions(const Code& code) const {
    return {[source = code.source](std::string_view file) {
        const FileOwner owner = source.owner_of(file);
        if (owner == FileOwner::user) return ptx::FileKind::user;
        return owner == FileOwner::subject ? ptx::FileKind::built_in : ptx::FileKind::math;
    }};
}

Thread Subject::thread_of(const Scope& scope, size_t element) const {
    return workload(scope, emulator()).numbered_thread(element);
}

size_t Subject::element_of(const Scope& scope, const Thread& thread) const {
    return workload(scope, emulator()).thread_number(thread);
}

std::optional<Rect> Subject::region(const Scope& scope) const {
    const std::optional<Size> size = picture_size();
    if (!size) return std::nullopt;
    return scope.part.value_or(Rect{0, 0, size->width, size->height});
}

std::optional<Point> Subject::pixel_of(const Scope& scope, size_t element) const {
    const std::optional<Rect> part = region(scope);
    if (!part) return std::nullopt;
    const auto width = static_cast<size_t>(part->width);
    return Point{part->x + int(element % width), part->y + int(element / width)};
}

size_t Subject::element_at(const Scope& scope, Point pixel) const {
    const Rect part = region(scope).value_or(Rect{});
    return Size{part.width, pixel.y - part.y}.area() + static_cast<size_t>(pixel.x - part.x);
}

std::string Subject::element_name(const Scope& scope, size_t element) const {
    const std::optional<Point> pixel = pixel_of(scope, element);
    return pixel ? fmt::format("pixel {},{}", pixel->x, pixel->y)
                 : "thread " + thread_position(thread_of(scope, element));
}

std::string Subject::value_name(size_t buffer, const std::string& buffer_name,
                                uint64_t offset) const {
    const std::string typed = typed_name(buffer, offset);
    return typed.empty() ? fmt::format("the value at byte {} of {}", offset, buffer_name) : typed;
}

Counts Subject::count_element(Layout layout, const uint32_t* words) const {
    bool has_nan = false, has_inf = false;
    for (uint32_t i = 0; i < layout.words; ++i) {
        has_nan = has_nan || (layout.is_float(i) && std::isnan(std::bit_cast<float>(words[i])));
        has_inf = has_inf || (layout.is_float(i) && std::isinf(std::bit_cast<float>(words[i])));
    }
    return {.nan = has_nan, .inf = has_inf && !has_nan};
}

Counts Subject::count(const Workload& workload, const Run& run, const Executor& /*executor*/,
                      std::optional<ElementRange> range) const {
    const Output& output = workload.outputs.at(0);
    const Layout layout = output.layout;
    const auto [begin, end] =
        range.value_or(ElementRange{0, static_cast<uint32_t>(workload.element_count(output))});
    const auto words = run.values<uint32_t>(output.buffer, size_t{begin} * layout.words,
                                            size_t{end - begin} * layout.words);
    Counts counts;
    for (size_t first = 0; first < words.size(); first += layout.words) {
        const Counts own = count_element(layout, &words[first]);
        counts.nan += own.nan;
        counts.inf += own.inf;
    }
    return counts;
}

void to_json(nlohmann::ordered_json& json, const Counts& counts) {
    json = {{"hit", counts.hit},
            {"nan", counts.nan},
            {"inf", counts.inf},
            {"hidden", counts.hidden},
            {"uninitialised", counts.uninitialised}};
}

std::string thread_position(const Thread& thread) {
    const auto& [block, inside] = thread.id;
    return fmt::format("{},{},{} of block {},{},{} in launch {}", inside.x, inside.y, inside.z,
                       block.x, block.y, block.z, thread.launch);
}

}  // namespace nancast
