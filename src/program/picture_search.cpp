// A few threads run again, and their stores or loads give a buffer's texels and its rows.
#include <algorithm>
#include <bit>
#include <cstring>

#include "base/demangle.h"
#include "base/error.h"
#include "base/text.h"
#include "program/capture/stamps.h"
#include "program/picture.h"
#include "ptx/observer.h"

namespace nancast::program {
namespace {

/// A thread's first accesses to one buffer that lie side by side.
struct Texel {
    int64_t offset = -1;
    uint64_t size = 0;
    ptx::Type type = ptx::Type::none;  ///< `none` if they differ in size.
};

class TexelFinder final : public ptx::BlockObserver, ptx::Observer {
public:
    TexelFinder(const CapturedMemory& memory, uint32_t thread, bool by_loads)
        : memory_(memory), thread_(thread), by_loads_(by_loads) {}

    Observer* observer_of(uint32_t thread) override {
        return by_loads_ && thread == thread_ ? this : nullptr;
    }
    void after(const ptx::Step& step) override {
        if (step.memory) add(*step.memory, step.instruction->type);
    }
    void access(const ptx::Access& access) override {
        if (!by_loads_ && access.thread == thread_) add(access.memory, access.instruction->type);
    }

    Texel texel() const {
        if (accesses_.empty()) return {};
        auto each = accesses_.find(first_);
        while (each != accesses_.begin() && end_of(*std::prev(each)) == each->first) --each;
        Texel texel{int64_t(each->first), 0, each->second.second};
        for (; each != accesses_.end() && each->first == uint64_t(texel.offset) + texel.size;
             ++each) {
            const auto [size, type] = each->second;
            texel.size += size;
            // A constant, such as an alpha of 1, is stored as an integer.
            if (size_of(type) != size_of(texel.type)) texel.type = ptx::Type::none;
            if (texel.type != ptx::Type::none && ptx::is_real(type)) texel.type = type;
        }
        return texel;
    }

private:
    using Accesses = std::map<uint64_t, std::pair<uint64_t, ptx::Type>>;
    static uint64_t end_of(const Accesses::value_type& each) {
        return each.first + each.second.first;
    }

    void add(const ptx::Extent& extent, ptx::Type used_as) {
        const uint64_t offset = extent.address - memory_.address;
        if (extent.space != ptx::Space::global || offset >= memory_.before.size) return;
        if (accesses_.empty()) first_ = offset;
        auto& [size, type] = accesses_[offset];
        if (!ptx::is_real(type)) std::tie(size, type) = std::tie(extent.size, used_as);
    }

    const CapturedMemory& memory_;
    uint32_t thread_;
    bool by_loads_;
    uint64_t first_ = 0;
    Accesses accesses_;
};

std::optional<TexelFormat> format_of(const Texel& texel) {
    if (texel.type == ptx::Type::none) return std::nullopt;
    const auto channels = static_cast<uint32_t>(texel.size / size_of(texel.type));
    if (channels == 0 || channels > 4) return std::nullopt;
    if (ptx::is_real(texel.type)) return TexelFormat{texel.type, channels};
    // Up to four bytes are a colour, packed or not.
    if (texel.size <= 4) return TexelFormat{ptx::Type::u8, uint32_t(texel.size)};
    return std::nullopt;
}

/// The mean difference between texels that lie `lag` apart, over a sample of them.
double roughness(const Picture& row, int lag) {
    constexpr int samples = 4096;
    const int count = row.size.width - lag, stride = std::max(count / samples, 1) | 1;
    double sum = 0;
    for (int x = 0; x < count; x += stride) {
        const Rgb a = row.color({x, 0}), b = row.color({x + lag, 0});
        const double difference = std::abs(a.r - b.r) + std::abs(a.g - b.g) + std::abs(a.b - b.b);
        sum += std::fmin(difference, 1);
    }
    const auto taken = (count - 1) / stride + 1;
    return sum / double(taken);
}

/// For a launch of one dimension. Two of its arguments may be the width and the height; else the
/// width is the one at which rows are most alike.
std::optional<int> width_of(const Picture& row) {
    constexpr int least_side = 8, most_aspect = 8;
    std::vector<int> arguments;
    for (const std::vector<uint8_t>& bytes : row.subject->capture->arguments) {
        for (size_t at = 0; at + sizeof(int) <= bytes.size(); at += sizeof(int))
            std::memcpy(&arguments.emplace_back(), &bytes[at], sizeof(int));
    }
    const int count = row.size.width;
    std::vector<std::tuple<bool, double, int>> candidates;
    for (int width = least_side; width <= count / least_side; ++width) {
        const int height = count / width;
        if (count % width != 0 || width > most_aspect * height || height > most_aspect * width)
            continue;
        const bool is_given = std::ranges::count(arguments, width) > 0 &&
                              std::ranges::count(arguments, height) > (width == height ? 1 : 0);
        const double own = roughness(row, width);
        // A plain vector's values may repeat too.
        const bool may_be_guessed = row.format.channels >= 3 || count >= 64 * 64;
        if (is_given || (may_be_guessed && own < 0.9 * std::min(roughness(row, width - 3),
                                                                roughness(row, width + 3))))
            candidates.emplace_back(!is_given, own, width);
    }
    if (candidates.empty()) return std::nullopt;
    return std::get<int>(std::ranges::min(candidates));
}

class PictureSearch {
public:
    PictureSearch(std::shared_ptr<const CaptureSubject> subject, const CapturedMemory& memory,
                  bool by_loads = false)
        : capture_(*subject->capture), memory_(memory), by_loads_(by_loads) {
        picture_.subject = std::move(subject);
        picture_.memory = &memory;
    }

    std::optional<Picture> run(const PictureRequest& request) {
        const std::optional<uint32_t> thread = by_loads_ ? middle_reader() : middle_writer();
        Texel texel = thread ? texel_of(*thread) : Texel{};
        if (texel.offset >= 0) {
            picture_.steps = {*thread, texel.offset, step(*thread, texel, &ptx::Dim3::x),
                              step(*thread, texel, &ptx::Dim3::y)};
        }
        // A filter loads its neighbours' texels too.
        if (by_loads_ && picture_.steps.x != 0)
            texel.size = std::min(texel.size, uint64_t(std::abs(picture_.steps.x)));
        type_ = texel.type;
        const std::optional<TexelFormat> format =
            request.format ? request.format : format_of(texel);
        if (!format || (!request.format && texel.size == 4 && size_of(texel.type) == 4 &&
                        !ptx::is_real(texel.type) && holds_small_integers()))
            return std::nullopt;
        picture_.format = *format;
        const auto [shorter, longer] = std::minmax(
            {uint64_t(std::abs(picture_.steps.x)), uint64_t(std::abs(picture_.steps.y))});
        // A texel may be padded to four channels.
        const uint64_t next = shorter != 0 ? shorter : longer;
        const bool is_padded =
            !request.format && next > format->size() && next <= uint64_t{4} * size_of(format->type);
        picture_.texel_stride = is_padded ? next : format->size();
        // A launch may touch only some of a texel's channels.
        if (const auto declared = declared_format();
            is_padded && declared && declared->size() == next)
            picture_.format = *declared;
        else if (is_padded && uint64_t(texel.offset) % next + format->size() <= next)
            picture_.first_byte = uint64_t(texel.offset) % next;
        const bool has_rows = shorter != 0 && longer >= 2 * picture_.texel_stride;
        if (request.size) return with_size(*request.size, has_rows ? longer : 0);
        if (!(has_rows ? take_rows(longer) : find_rows())) return std::nullopt;
        return picture_;
    }

    /// After `run`: the whole buffer, in rows that mean nothing.
    Picture in_rows() {
        picture_.format = declared_format().value_or(
            ptx::is_real(type_) ? TexelFormat{type_, 1} : TexelFormat{ptx::Type::u8, 4});
        picture_.texel_stride = picture_.format.size();
        picture_.steps = {};
        picture_.first_byte = 0;
        picture_.is_wrapped = true;
        const uint64_t count = std::max<uint64_t>(memory_.before.size / picture_.texel_stride, 1);
        const uint64_t width = std::bit_ceil(uint64_t(std::ceil(std::sqrt(double(count)))));
        return with_size({int(width), int((count + width - 1) / width)}, 0);
    }

private:
    /// If the buffer's elements are up to four reals of one type.
    std::optional<TexelFormat> declared_format() const {
        const std::vector<ptx::Scalar> parts = picture_.subject->declared_element(memory_);
        if (parts.empty() || parts.size() > 4 || !ptx::is_real(parts[0].type) ||
            std::ranges::count(parts, parts[0].type, &ptx::Scalar::type) != std::ssize(parts))
            return std::nullopt;
        return TexelFormat{parts[0].type, uint32_t(parts.size())};
    }

    /// The last threads of a grid often lie outside its data.
    std::optional<uint32_t> middle_reader() const {
        for (const uint64_t thread : {capture_.thread_count() * 41 / 97, uint64_t{0}}) {
            if (texel_of(thread).offset >= 0) return uint32_t(thread);
        }
        return std::nullopt;
    }

    std::span<const uint32_t> stamps() const {
        return capture_.view<uint32_t>(memory_.stamps_after);
    }

    /// Indices and counts, as against packed colours.
    bool holds_small_integers() const {
        return std::ranges::all_of(capture_.view<int32_t>(memory_.after),
                                   [](int32_t word) { return word >= -1 && word < 1 << 22; });
    }

    std::optional<uint32_t> middle_writer() const {
        const std::span<const uint32_t> all = stamps();
        if (!memory_.is_written()) return std::nullopt;
        for (size_t i = 0; i < all.size(); ++i) {
            // Not quite the middle, which is the start of a row.
            const size_t word = (i + all.size() * 53 / 97) % all.size();
            if (const std::optional<uint32_t> thread = capture_.thread_with(all[word]))
                return thread;
        }
        return std::nullopt;
    }

    Texel texel_of(uint64_t number) const {
        const CaptureSubject& subject = *picture_.subject;
        TexelFinder finder(memory_, uint32_t(number % volume(capture_.block)), by_loads_);
        trace(subject.workload(subject.scope(), emulator()), {0, subject.thread(number).id},
              finder);
        return finder.texel();
    }

    /// To the texel of the next thread along an axis; 0 if neither neighbour has one.
    int64_t step(uint32_t number, const Texel& texel, uint32_t ptx::Dim3::*axis) const {
        for (const int direction : {1, -1}) {
            ptx::ThreadId id = picture_.subject->thread(number).id;
            const uint32_t side = capture_.block.*axis;
            const int64_t position = int64_t{id.block.*axis} * side + id.thread.*axis + direction;
            if (position < 0 || position >= int64_t{capture_.grid.*axis} * side) continue;
            id.block.*axis = uint32_t(position / side);
            id.thread.*axis = uint32_t(position % side);
            const Texel other =
                texel_of(linear_index(id.block, capture_.grid) * volume(capture_.block) +
                         linear_index(id.thread, capture_.block));
            if (other.offset >= 0) return (other.offset - texel.offset) * direction;
        }
        return 0;
    }

    bool take_rows(uint64_t pitch) {
        picture_.row_stride = pitch;
        picture_.size = {int(pitch / picture_.texel_stride), int(memory_.before.size / pitch)};
        if (picture_.size.height < 2) return false;
        // The buffer may end within a row of the grid.
        const std::span<const uint32_t> rest =
            stamps().subspan(std::min(memory_.before.size / pitch * pitch / 4, stamps().size()));
        const auto is_written = [&](uint32_t stamp) {
            return capture_.thread_with(stamp).has_value();
        };
        if (memory_.before.size % pitch != 0 && std::ranges::any_of(rest, is_written))
            ++picture_.size.height;
        // `cudaMallocPitch` pads each row.
        const auto is_padding = [&](int x) {
            for (uint64_t y = 0; y < uint64_t(picture_.size.height); ++y) {
                const uint64_t word =
                    (picture_.first_byte + y * pitch + uint64_t(x) * picture_.texel_stride) / 4;
                if (word >= stamps().size() || stamps()[word] != stamp::unwritten) return false;
            }
            return true;
        };
        while (picture_.size.width > 1 && is_padding(picture_.size.width - 1))
            --picture_.size.width;
        return true;
    }

    bool find_rows() {
        const uint64_t count = memory_.before.size / picture_.texel_stride;
        picture_.size = {int(std::min<uint64_t>(count, INT32_MAX)), 1};
        const std::optional<int> width = width_of(picture_);
        return width && take_rows(uint64_t(*width) * picture_.texel_stride);
    }

    Picture with_size(Size size, uint64_t pitch) {
        const uint64_t row = uint64_t(size.width) * picture_.texel_stride;
        const bool is_pitched = pitch > row && pitch * uint64_t(size.height) == memory_.before.size;
        picture_.row_stride = is_pitched ? pitch : row;
        picture_.size = size;
        return picture_;
    }

    const SavedCapture& capture_;
    const CapturedMemory& memory_;
    bool by_loads_;
    ptx::Type type_ = ptx::Type::none;
    Picture picture_;
};

bool is_named(const CaptureSubject& subject, const CapturedMemory& memory,
              const std::string& name) {
    const std::optional<size_t> number = text_as<size_t>(name);
    const std::string& own = subject.name_of(memory);
    if (!number) return own == name || own.starts_with(name + ".");
    const std::vector<std::vector<uint8_t>>& arguments = subject.capture->arguments;
    uint64_t pointer = 0;
    if (*number < arguments.size() && arguments[*number].size() >= sizeof pointer)
        std::memcpy(&pointer, arguments[*number].data(), sizeof pointer);
    return subject.capture->memory_at(pointer) == &memory;
}

}  // namespace

Picture Picture::of_buffer(std::shared_ptr<const CaptureSubject> subject,
                           const CapturedMemory& memory) {
    PictureSearch search(std::move(subject), memory, !memory.is_written());
    const std::optional<Picture> found = search.run({});
    return found ? *found : search.in_rows();
}

std::optional<Picture> Picture::find(const std::shared_ptr<const CaptureSubject>& subject,
                                     const PictureRequest& request) {
    const std::string kernel = plain_function_name(subject->capture->kernel);
    if (!request.kernel.empty() && request.kernel != kernel) return std::nullopt;
    const auto merit = [](const Picture& picture) {
        return std::tuple(picture.format.channels >= 3, picture.steps.y != 0, picture.size.area(),
                          ptx::is_real(picture.format.type));
    };
    std::optional<Picture> best;
    bool is_known = request.argument.empty();
    for (const CapturedMemory& memory : subject->capture->memory) {
        if (memory.is_heap ||
            (!request.argument.empty() && !is_named(*subject, memory, request.argument)))
            continue;
        is_known = true;
        if (!memory.is_written() && request.argument.empty()) continue;
        const std::optional<Picture> picture = PictureSearch(subject, memory).run(request);
        const bool fits =
            picture && picture->has_texel({picture->size.width - 1, picture->size.height - 1});
        if (fits && (!best || merit(*picture) > merit(*best))) best = picture;
        if (fits || request.argument.empty()) continue;
        fail("{} has {} bytes, and {}", subject->name_of(memory), with_commas(memory.before.size),
             picture ? fmt::format("{}x{} {} needs more", picture->size.width, picture->size.height,
                                   picture->format.name())
                     : "its shape is not known: give --format and --size");
    }
    if (!is_known)
        fail("--buffer: {} has no parameter {} that points to a buffer", kernel, request.argument);
    return best;
}

}  // namespace nancast::program
