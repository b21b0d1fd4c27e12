#include "image/npy.h"

#include <array>
#include <charconv>

#include "base/bytes.h"
#include "base/error.h"
#include "base/excerpt.h"
#include "base/parallel.h"
#include "base/text.h"
#include "image/limits.h"

namespace nancast {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

template <class Pixel>
std::string encode_npy_array(const Image<Pixel>& image, std::string_view type) {
    static_assert(std::endian::native == std::endian::little);
    constexpr size_t channels = sizeof(Pixel) / 4;
    std::string header = fmt::format(
        "{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}{}), }}", type, image.size.height,
        image.size.width, channels == 1 ? "" : fmt::format(", {}", channels));
    // The data starts on a multiple of 64 bytes.
    header.append(63 - (npy_magic.size() + 4 + header.size()) % 64, ' ').append("\n");

    std::string bytes(npy_magic);
    bytes.append({1, 0});
    append_number(bytes, static_cast<uint16_t>(header.size()));
    bytes.append(header).append(reinterpret_cast<const char*>(image.pixels.data()),
                                image.pixels.size() * sizeof(Pixel));
    return bytes;
}

/// The header of a .npy file: a Python dictionary, as text.
class NpyHeader {
public:
    NpyHeader(std::string_view bytes, std::string_view name) : name_(name) {
        if (bytes.starts_with("PK")) {
            fail("{}: this is an .npz archive; save the rays with numpy.save", name);
        }
        if (!bytes.starts_with(npy_magic)) fail("{}: not a NumPy .npy file", name);
        if (bytes.size() < 12) fail("{}: byte {}: the header is truncated", name, bytes.size());
        const int version = static_cast<uint8_t>(bytes[6]);
        if (version < 1 || version > 3) fail("{}: byte 6: unknown .npy version {}", name, version);
        const size_t start = version == 1 ? 10 : 12;
        const size_t length =
            version == 1 ? load_number<uint16_t>(&bytes[8]) : load_number<uint32_t>(&bytes[8]);
        if (length > bytes.size() - start) {
            fail("{}: byte {}: the header is truncated", name, bytes.size());
        }
        text_ = bytes.substr(start, length);
        data_ = bytes.substr(start + length);
    }

    std::string_view data() const { return data_; }

    /// As in "<f4".
    std::string_view type() const {
        const std::string_view value = value_of("descr");
        if (value.starts_with('[')) return "records";
        const size_t end = value.find_first_of("'\"", 1);
        if (end == std::string_view::npos) malformed("descr");
        return value.substr(1, end - 1);
    }

    bool fortran_order() const {
        const std::string_view value = value_of("fortran_order");
        if (!value.starts_with("True") && !value.starts_with("False")) malformed("fortran_order");
        return value.starts_with("True");
    }

    std::vector<uint64_t> shape() const {
        const std::string_view value = value_of("shape");
        const size_t end = value.find(')');
        if (!value.starts_with('(') || end == std::string_view::npos) malformed("shape");
        std::vector<uint64_t> lengths;
        for (std::string_view piece : split(value.substr(1, end - 1), ',')) {
            piece = trim(piece);
            if (piece.ends_with('L')) piece.remove_suffix(1);  // Python 2.
            if (piece.empty()) continue;
            const char* last = piece.data() + piece.size();
            const auto parsed = std::from_chars(piece.data(), last, lengths.emplace_back());
            if (parsed.ec != std::errc() || parsed.ptr != last) malformed("shape");
        }
        return lengths;
    }

private:
    [[noreturn]] void malformed(std::string_view key) const {
        fail("{}: the .npy header has no valid '{}'", name_, key);
    }

    /// The text from the key's value on.
    std::string_view value_of(std::string_view key) const {
        const size_t colon = text_.find(':', text_.find(key));
        if (colon == std::string_view::npos) malformed(key);
        return trim(text_.substr(colon + 1));
    }

    std::string_view name_, text_, data_;
};

Size size_of_ray_array(const std::vector<uint64_t>& shape, std::string_view name) {
    if (shape.size() == 2 && shape[1] == 6) return checked_size(shape[0], 1, name);
    if (shape.size() == 3 && shape[2] == 6) return checked_size(shape[1], shape[0], name);
    std::vector<std::string> lengths(shape.size());
    for (size_t i = 0; i < shape.size(); ++i) lengths[i] = std::to_string(shape[i]);
    fail("{}: the shape is ({}); rays need (H,W,6) or (N,6), origin then direction", name,
         join(lengths, ","));
}

template <class Real>
void copy_rays(std::string_view data, std::endian order, bool fortran, Vec3d mesh_origin,
               Image<StoredRay>& rays) {
    const auto width = static_cast<size_t>(rays.size.width);
    const auto height = static_cast<size_t>(rays.size.height);
    const size_t step = fortran ? width * height : 1;
    parallel_ranges(width * height, 1 << 16, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            const size_t first = fortran ? i % width * height + i / width : 6 * i;
            std::array<Real, 6> v;
            for (size_t k = 0; k < 6; ++k) {
                v[k] = load_number<Real>(&data[(first + k * step) * sizeof(Real)], order);
            }
            rays.pixels[i] = {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
            if (mesh_origin != Vec3d{0, 0, 0}) {
                rays.pixels[i].origin = Vec3(Vec3d{v[0], v[1], v[2]} - mesh_origin);
            }
        }
    });
}

}  // namespace

std::string encode_npy(const Image<Vec3>& image) {
    return encode_npy_array(image, "<f4");
}

std::string encode_npy(const Image<float>& image) {
    return encode_npy_array(image, "<f4");
}

std::string encode_npy(const Image<int32_t>& image) {
    return encode_npy_array(image, "<i4");
}

std::string encode_npy(const Image<StoredRay>& image) {
    return encode_npy_array(image, "<f4");
}

Image<StoredRay> decode_rays(std::string_view bytes, std::string_view name, Vec3d mesh_origin) {
    const NpyHeader header(bytes, name);
    const std::string_view type = header.type();
    if (type != "<f4" && type != ">f4" && type != "<f8" && type != ">f8") {
        fail("{}: the array holds {}; rays need float32 or float64", name, quoted_excerpt(type));
    }
    const Size size = size_of_ray_array(header.shape(), name);
    const bool doubles = type.back() == '8';
    const size_t needed = size.area() * 6 * (doubles ? 8 : 4);
    if (header.data().size() < needed) {
        fail("{}: byte {}: the file is truncated: {} need {} bytes, and it holds {}", name,
             bytes.size(), counted(size.area(), "ray"), with_commas(needed),
             with_commas(header.data().size()));
    }
    if (header.data().size() > needed) {
        fail("{}: byte {}: more data follows the {} that the header promises", name,
             bytes.size() - header.data().size() + needed, counted(size.area(), "ray"));
    }
    const std::endian order = type.front() == '<' ? std::endian::little : std::endian::big;
    Image<StoredRay> rays(size);
    (doubles ? copy_rays<double> : copy_rays<float>)(header.data(), order, header.fortran_order(),
                                                     mesh_origin, rays);
    return rays;
}

Image<StoredRay> read_rays(const Path& path, Vec3d mesh_origin) {
    return decode_rays(read_file(path), path.string(), mesh_origin);
}

}  // namespace nancast
