#include "image/npy.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"

namespace nancast {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

/// The header of a .npy file: a Python dictionary, as text.
class NpyHeader {
public:
    NpyHeader(std::string_view bytes, std::string_view name) : name_(name) {
        if (bytes.starts_with("PK")) {
            fail("{}: this is an .npz archive; save the array with numpy.save", name);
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
            const auto length = text_as<uint64_t>(piece);
            if (!length) malformed("shape");
            lengths.push_back(*length);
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

}  // namespace

std::string encode_npy(const Samples& samples) {
    static_assert(std::endian::native == std::endian::little);
    std::string header =
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}{}), }}",
                    samples.are_integers ? "<i4" : "<f4", samples.size.height, samples.size.width,
                    samples.channels == 1 ? "" : fmt::format(", {}", samples.channels));
    // The data starts on a multiple of 64 bytes.
    header.append(63 - (npy_magic.size() + 4 + header.size()) % 64, ' ').append("\n");

    std::string bytes(npy_magic);
    bytes.append({1, 0});
    append_number(bytes, static_cast<uint16_t>(header.size()));
    bytes.append(header).append(samples.bytes);
    return bytes;
}

NpyArray parse_npy(std::string_view bytes, std::string_view name) {
    const NpyHeader header(bytes, name);
    return {header.type(), header.shape(), header.fortran_order(), header.data()};
}

}  // namespace nancast
