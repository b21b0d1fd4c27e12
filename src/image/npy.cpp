#include "image/npy.h"

#include <span>

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"

namespace nancast {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

[[noreturn]] void fail_at_npy_key(std::string_view key, std::string_view name) {
    fail("{}: the .npy header has no valid '{}'", name, key);
}

std::string_view parse_npy_type(std::string_view value, std::string_view name) {
    if (value.starts_with('[')) return "records";
    const size_t end = value.find_first_of("'\"", 1);
    if (end == std::string_view::npos) fail_at_npy_key("descr", name);
    return value.substr(1, end - 1);
}

bool parse_npy_order(std::string_view value, std::string_view name) {
    if (value.starts_with("True")) return true;
    if (value.starts_with("False")) return false;
    fail_at_npy_key("fortran_order", name);
}

std::vector<uint64_t> parse_npy_shape(std::string_view value, std::string_view name) {
    const size_t end = value.find(')');
    if (!value.starts_with('(') || end == std::string_view::npos) fail_at_npy_key("shape", name);
    std::vector<uint64_t> lengths;
    for (std::string_view piece : split(value.substr(1, end - 1), ',')) {
        piece = trim(piece);
        if (piece.ends_with('L')) piece.remove_suffix(1);  // Python 2.
        if (piece.empty()) continue;
        const auto length = text_as<uint64_t>(piece);
        if (!length) fail_at_npy_key("shape", name);
        lengths.push_back(*length);
    }
    return lengths;
}

float float_of_half(uint16_t bits) {
    const uint32_t sign = uint32_t{bits} >> 15 << 31, rest = (bits & 0x7fffU) << 13;
    if (rest >= 0x7c00U << 13) return std::bit_cast<float>(sign | 0x7f800000U | rest);
    // The product moves the exponent's bias, and is right for denormals too.
    return std::bit_cast<float>(sign | rest) * 0x1p112F;
}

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
    if (bytes.starts_with("PK"))
        fail("{}: this is an .npz archive; save the array with numpy.save", name);
    if (!bytes.starts_with(npy_magic)) fail("{}: not a NumPy .npy file", name);
    if (bytes.size() < 12) fail("{}: byte {}: the header is truncated", name, bytes.size());
    const int version = static_cast<uint8_t>(bytes[6]);
    if (version < 1 || version > 3) fail("{}: byte 6: unknown .npy version {}", name, version);
    const size_t start = version == 1 ? 10 : 12;
    const size_t length =
        version == 1 ? load_number<uint16_t>(&bytes[8]) : load_number<uint32_t>(&bytes[8]);
    if (start + length > bytes.size())
        fail("{}: byte {}: the header is truncated", name, bytes.size());

    // The header is a Python dictionary. This gives its text from a key's value on.
    const auto value_of = [&, header = bytes.substr(start, length)](std::string_view key) {
        const size_t colon = header.find(':', header.find(key));
        if (colon == std::string_view::npos) fail_at_npy_key(key, name);
        return trim(header.substr(colon + 1));
    };
    return {parse_npy_type(value_of("descr"), name), parse_npy_shape(value_of("shape"), name),
            parse_npy_order(value_of("fortran_order"), name), bytes.substr(start + length),
            value_of("descr")};
}

std::string NpyNumbers::type_name() const {
    if (kind == 'b') return "bool";
    return fmt::format("{}{}", kind == 'f' ? "float" : kind == 'i' ? "int" : "uint", 8 * width);
}

float NpyNumbers::as_float(size_t index) const {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[index * width], width);
    const size_t spare = 64 - 8 * width;
    if (kind == 'i') return static_cast<float>(static_cast<int64_t>(bits << spare) >> spare);
    if (kind != 'f') return static_cast<float>(bits);
    if (width == 8) return static_cast<float>(std::bit_cast<double>(bits));
    return width == 4 ? std::bit_cast<float>(uint32_t(bits)) : float_of_half(uint16_t(bits));
}

NpyNumbers numbers_of(const NpyArray& array, std::string_view name) {
    constexpr std::string_view plain = "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1";
    if (array.type.size() != 3 || std::ranges::count(split(plain, ' '), array.type.substr(1)) == 0)
        fail("{}: the array holds {}, and no plain numbers", name, quoted_excerpt(array.type));
    NpyNumbers numbers{array.type[1], size_t(array.type[2] - '0'), array.shape, {}};
    const size_t width = numbers.width;
    auto promised = static_cast<double>(width);
    for (const uint64_t length : array.shape) promised *= static_cast<double>(length);
    if (promised != static_cast<double>(array.data.size())) {
        fail("{}: {}: the header promises {:.0f} bytes of data, and the file has {}", name,
             promised > double(array.data.size()) ? "the file is truncated" : "more data follows",
             promised, array.data.size());
    }
    numbers.bytes = array.data;
    for (size_t i = 0; array.fortran_order && i < numbers.count(); ++i) {
        size_t from = 0, rest = i;
        for (auto length = array.shape.rbegin(); length != array.shape.rend(); ++length) {
            from = from * *length + rest % *length;
            rest /= *length;
        }
        std::memcpy(&numbers.bytes[i * width], &array.data[from * width], width);
    }
    for (size_t at = 0; array.type[0] == '>' && at < numbers.bytes.size(); at += width)
        std::ranges::reverse(std::span(numbers.bytes).subspan(at, width));
    return numbers;
}

std::map<size_t, std::string> fields_of(const NpyArray& array, size_t record_size) {
    std::map<size_t, std::string> fields;
    size_t offset = 0;
    // Each field is ('name', '<f4') or ('name', '<f4', (3, 2)), so odd pieces are what is in
    // quotes.
    const std::vector<std::string_view> pieces = split(array.fields, '\'');
    for (size_t i = 1; i + 1 < pieces.size() && offset < record_size; i += 2) {
        const std::string_view type = pieces[i];
        if (type.size() < 3 || type.find_first_of("<>|") != 0) continue;
        const NpyNumbers numbers{
            type[1], text_as<size_t>(type.substr(2)).value_or(record_size), {}, {}};
        size_t count = 1;
        if (pieces[i + 1].starts_with(", (")) {
            for (const uint64_t length : parse_npy_shape(pieces[i + 1].substr(2), "a record"))
                count *= length;
        }
        for (; count > 0 && offset < record_size && numbers.width > 0;
             --count, offset += numbers.width) {
            if (numbers.kind != 'V')
                fields[offset] = (type[0] == '>' ? "big-endian " : "") + numbers.type_name();
        }
    }
    return offset == record_size ? fields : std::map<size_t, std::string>();
}

}  // namespace nancast
