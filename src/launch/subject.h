// The thing being debugged. It supplies workloads, and its own words for what is in them.
#pragma once

#include "compile/variant.h"
#include "image/image.h"
#include "launch/counts.h"
#include "launch/executor.h"
#include "launch/number.h"
#include "ptx/shadow/history.h"

namespace nancast {

/// Which of a subject's workloads is meant.
struct Scope {
    Variant variant{};
    std::optional<Rect> part{};       ///< Of its picture; unset for all of it.
    std::optional<double> timeout{};  ///< In seconds; unset for the subject's own limits.
};

/// The elements [begin, end). An element is a pixel of the scope's part of the picture, row by row.
/// Where there is no picture it is a thread, by its number.
struct ElementRange {
    uint32_t begin = 0, end = 0;
};

/// One element of a buffer, as a thread left it.
struct Written {
    size_t buffer;
    size_t offset;
    Layout layout;
    std::vector<uint32_t> words;
};

/// One element's thread, replayed.
struct Replayed {
    Scope scope;
    size_t element = 0;
    ptx::History history{};
    /// A pixel's element of each output. Empty if the thread stopped, or there is no picture.
    std::vector<Written> written{};
    /// Where its buffers lay, and after them its variables, each under its symbol.
    std::vector<ptx::Buffer> memory{};
};

/// Something that a subject numbers: triangle 5. Nothing, with the number -1.
struct Label {
    std::string noun;
    int64_t number = -1;
    /// It was met in a later search than the element's own, such as a shadow ray's.
    bool is_aside = false;
};

/// A value's place in one of the user's data files.
struct FileValue {
    std::string kind;  ///< "normal"
    std::string file;
    uint32_t line = 0;             ///< 0 in a binary file.
    std::optional<uint64_t> byte;  ///< Only in a binary file.
    Label owner;                   ///< In the file's own numbering.
};

/// A value that came into a kernel from outside, and what to say if it is to blame.
struct NamedInput {
    std::string description;  ///< "the normal of vertex 3 is (0, 0, 0)"
    std::vector<Number> values;
    std::optional<FileValue> origin{};
    std::string fix = "Pass a finite value.";
    std::vector<std::string> notes{};
    Label primitive{};                  ///< Only for a rejected input: the first that it spoilt.
    std::optional<uint64_t> address{};  ///< Of a value in global memory.
};

/// What a subject knows of one element, for both kinds of report.
struct Facts {
    std::vector<std::pair<std::string, std::string>> rows;  ///< A label and a text.
    nlohmann::ordered_json json = nlohmann::ordered_json::object();
};

/// Only `code` and `workload` must be given. Safe from any thread.
class Subject {
public:
    virtual ~Subject() = default;

    /// That of `workload`, which may cost more to make. Fails with the compiler's errors.
    virtual std::shared_ptr<const Code> code(const Scope& scope) const = 0;

    /// To be watched or replayed. Its memory need only suit that executor.
    virtual Workload workload(const Scope& scope, const Executor& executor) const = 0;

    /// The one whose outputs the user gets from the GPU, if the subject has a faster one.
    virtual Workload gpu_workload(const Scope& scope) const;

    /// False where all of the code is nancast's own, which is known to write what it reads.
    virtual bool has_users_code() const { return true; }

    /// Whether a few thousand of its threads take the emulator little time.
    virtual bool is_quick_to_emulate(const Scope& /*scope*/) const { return false; }

    /// Whose each source file is, and how the code marks its elements and outputs.
    virtual ptx::Conventions conventions(const Code& code) const;

    // ---- Elements ----

    /// A subject with a picture has one launch, one thread for each pixel, and an element mark.
    virtual std::optional<Size> picture_size() const { return std::nullopt; }
    virtual Thread thread_of(const Scope& scope, size_t element) const;
    virtual size_t element_of(const Scope& scope, const Thread& thread) const;

    /// The part of the picture that the elements cover.
    std::optional<Rect> region(const Scope& scope) const;
    std::optional<Point> pixel_of(const Scope& scope, size_t element) const;
    size_t element_at(const Scope& scope, Point pixel) const;
    /// "pixel 3,4", or "thread 1,0,0 of block 2,0,0 in launch 0".
    std::string element_name(const Scope& scope, size_t element) const;

    /// Of one element of the main output: 1 in `nan`, in `inf` or in neither.
    virtual Counts count_element(Layout layout, const uint32_t* words) const;
    /// The hits, NaNs and Infs among a run's outputs; with `range`, among those pixels alone.
    virtual Counts count(const Workload& workload, const Run& run, const Executor& executor,
                         std::optional<ElementRange> range) const;

    // ---- Vocabulary ----

    /// "the pixel's red", for the marked output with that number.
    virtual std::string output_name(size_t /*number*/) const { return "the output"; }

    /// "image[7].x", for a byte of a buffer, if the subject knows that buffer's type; else empty.
    virtual std::string typed_name(size_t /*buffer*/, uint64_t /*offset*/) const { return ""; }
    /// That, or else "the value at byte 84 of the image".
    std::string value_name(size_t buffer, const std::string& buffer_name, uint64_t offset) const;

    /// For an event that read memory or is a literal, if the subject knows what the value is.
    virtual std::optional<NamedInput> input(const Replayed& /*replay*/, ptx::EventId /*event*/,
                                            const Number& /*value*/) const {
        return std::nullopt;
    }

    /// Those that were too bad to be given to any kernel.
    virtual std::vector<NamedInput> rejected_inputs() const { return {}; }

    /// What the thread was working on at the event. `in_framework`: the framework ran it, or called
    /// the code that did.
    virtual Label primitive(const Replayed& /*replay*/, ptx::EventId /*event*/,
                            bool /*in_framework*/) const {
        return {};
    }

    /// Which of its element's samples an event belongs to, where an element has several.
    virtual std::optional<uint32_t> sample_of(const Replayed& /*replay*/,
                                              ptx::EventId /*event*/) const {
        return std::nullopt;
    }

    /// Of some whole requests at the handover mark, from the values there.
    virtual Facts request_facts(std::span<const Number> /*handovers*/) const { return {}; }

    /// What becomes of a NaN at the subject's handover mark.
    virtual std::string handover_remark() const { return "hands the NaN over"; }
    /// `written` is as the device gave it. The other two are the values at the replay's marks.
    virtual Facts facts(Point /*pixel*/, std::span<const Written> /*written*/,
                        std::span<const Number> /*outputs*/,
                        std::span<const Number> /*handovers*/) const {
        return {};
    }
};

/// "1,0,0 of block 2,0,0 in launch 0"
std::string thread_position(const Thread& thread);

}  // namespace nancast
