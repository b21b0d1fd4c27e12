// The ray caster as the debugger sees it: its workloads, and its words for what is in them.
#pragma once

#include "launch/subject.h"
#include "raycast/device.h"

namespace nancast {

/// A ray's handovers are its purpose, its eight numbers, and its triangle.
constexpr size_t marks_for_a_ray = 10;

struct CastRay {
    bool is_from_camera;  ///< It begins a sample.
    Ray ray;
    int triangle;
};

std::vector<CastRay> cast_rays(std::span<const Number> handovers);

/// What a pixel's ray was, and what became of it.
struct PixelFacts {
    Ray ray{};
    int triangle = no_triangle;
    Hit hit{};
    Vec3 color{};
};

/// `written` and `outputs` are as `Subject::facts` has them.
PixelFacts pixel_facts(const Job& job, Point pixel, std::span<const Written> written,
                       std::span<const Number> outputs);

/// The leaf triangle that a host address lies in, or null.
const LeafTriangle* triangle_at_address(const Job& job, uint64_t address);
bool is_face_at_address(const Job& job, uint64_t address);

class FrameSubject final : public Subject {
public:
    /// In the emulator, `tree` replaces the model's own.
    FrameSubject(Job job, Device& device, const Tree* tree = nullptr)
        : job_(std::move(job)), device_(device), tree_(tree) {}

    /// The one that the job itself asks for.
    Scope scope() const;
    Job job_in(const Scope& scope) const;

    std::shared_ptr<const Code> code(const Scope& scope) const override;
    Workload workload(const Scope& scope, const Executor& executor) const override;
    Workload gpu_workload(const Scope& scope) const override;
    bool has_users_code() const override { return job_.kernel != nullptr; }
    bool is_quick_to_emulate(const Scope& scope) const override;
    ptx::Conventions conventions(const Code& code) const override;

    std::optional<Size> picture_size() const override { return job_.size; }
    Thread thread_of(const Scope& scope, size_t element) const override;
    size_t element_of(const Scope& scope, const Thread& thread) const override;
    Counts count_element(Layout layout, const uint32_t* words) const override;
    Counts count(const Workload& workload, const Run& run, const Executor& executor,
                 std::optional<ElementRange> range) const override;

    std::string output_name(size_t number) const override;
    std::string handover_remark() const override;
    Label primitive(const Replayed& replay, ptx::EventId event, bool in_framework) const override;
    std::optional<uint32_t> sample_of(const Replayed& replay, ptx::EventId event) const override;
    Facts request_facts(std::span<const Number> handovers) const override;
    Facts facts(Point pixel, std::span<const Written> written, std::span<const Number> outputs,
                std::span<const Number> handovers) const override;

    // subject_inputs.cpp
    std::optional<NamedInput> input(const Replayed& replay, ptx::EventId event,
                                    const Number& value) const override;
    std::vector<NamedInput> rejected_inputs() const override;

private:
    Job job_;
    Device& device_;
    const Tree* tree_;
};

/// The components of a Vec2 or Vec3.
template <class Vector>
std::vector<Number> numbers_of(const Vector& vector) {
    std::vector<Number> numbers;
    for (const float part : std::bit_cast<std::array<float, sizeof vector / 4>>(vector)) {
        numbers.push_back(Number::of(part));
    }
    return numbers;
}

}  // namespace nancast
