#include "raycast/values/encoding.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "image/decode.h"
#include "image/npy.h"
#include "launch/number.h"
#include "raycast/request/option_values.h"

namespace nancast {
namespace {

using ScalarKind = ptx::Scalar::Kind;

/// As NumPy names it.
std::string numpy_name(const ptx::Scalar& scalar) {
    if (scalar.kind == ScalarKind::boolean) return "bool";
    if (scalar.type == ptx::Type::bf16) return "bfloat16";
    const char* kind = is_float(scalar.type) ? "float" : is_signed(scalar.type) ? "int" : "uint";
    return fmt::format("{}{}", kind, 8 * size_of(scalar.type));
}

uint64_t bits_of_word(std::string_view word, const ptx::Scalar& scalar) {
    const ptx::Type type = scalar.type;
    if (scalar.kind == ScalarKind::boolean)
        return word == "1" || (word != "0" && option_value::truth(word));
    if (type == ptx::Type::f32) return std::bit_cast<uint32_t>(option_value::any_float(word));
    if (is_float(type)) {
        const std::optional<double> exact = text_as<double>(word);
        const double value = exact ? *exact : option_value::any_float(word);
        const Number narrow = Number::nearest(value, type);
        if (narrow.is_inf() && std::isfinite(value))
            fail("{} is too large for {}", word, numpy_name(scalar));
        return narrow.bits;
    }
    const uint32_t spare = 64 - 8 * size_of(type);
    if (const std::optional<uint64_t> large = text_as<uint64_t>(word);
        large && type == ptx::Type::u64)
        return *large;
    const long long most = is_signed(type)
                               ? INT64_MAX >> spare
                               : (long long)(std::min<uint64_t>(UINT64_MAX >> spare, INT64_MAX));
    return static_cast<uint64_t>(
        option_value::whole_number(word, is_signed(type) ? -most - 1 : 0, most));
}

/// `fill` writes the number with that index, for that scalar.
template <class Fill>
std::string scattered(size_t count, const ElementType& type, bool is_array, const Fill& fill) {
    const size_t each = type.scalars.size();
    if (!is_array && count != each)
        fail("it has {}, and {} given", counted(each, "number"), counted(count, "was", "were"));
    if (count == 0 || count % each != 0) {
        fail("each element that it points to has {}, and {} given", counted(each, "number"),
             counted(count, "was", "were"));
    }
    std::string bytes(count / each * type.size, '\0');
    for (size_t i = 0; i < count; ++i) {
        const ptx::Scalar& scalar = type.scalars[i % each];
        fill(i, scalar, &bytes[i / each * type.size + scalar.offset]);
    }
    return bytes;
}

void require_same_fields(const NpyArray& array, const ElementType& type, std::string_view name) {
    const std::map<size_t, std::string> fields = fields_of(array, type.size);
    for (const ptx::Scalar& scalar : type.scalars) {
        const auto field = fields.find(scalar.offset);
        if (fields.empty() || (field != fields.end() && field->second == numpy_name(scalar)))
            continue;
        fail("it needs {} at byte {} of each record, and {} has {} there", numpy_name(scalar),
             scalar.offset, name, field == fields.end() ? "none" : field->second);
    }
}

std::string encode_array(const GivenValue& given, const ElementType& type, bool is_array) {
    const std::string name = given.file;
    if (extension_of(name) != ".npy")
        fail("{} is no .npy file; an image can fill only a cudaTextureObject_t", name);
    if (!given.words.empty()) fail("'{}' is only for a texture", given.words[0]);
    const NpyArray array = parse_npy(given.contents, name);
    if (type.scalars.empty()) return std::string(array.data);
    if (array.type == "records") {
        double count = 1;
        for (const uint64_t length : array.shape) count *= static_cast<double>(length);
        const bool fits = is_array ? count * double(type.size) == double(array.data.size())
                                   : type.size == array.data.size();
        if (!fits || array.data.empty())
            fail("it needs records of {} bytes, and {} has {:.0f} in {} bytes", type.size, name,
                 count, array.data.size());
        require_same_fields(array, type, name);
        return std::string(array.data);
    }
    const NpyNumbers numbers = numbers_of(array, name);
    for (const ptx::Scalar& scalar : type.scalars) {
        if (numpy_name(scalar) == numbers.type_name()) continue;
        fail("it needs {}, and {} holds {}", numpy_name(scalar), name, numbers.type_name());
    }
    return scattered(numbers.count(), type, is_array,
                     [&](size_t i, const ptx::Scalar&, char* place) {
                         std::memcpy(place, &numbers.bytes[i * numbers.width], numbers.width);
                     });
}

void set_texture_mode(ptx::Texture& texture, std::string_view word) {
    // The first four are in the order of `AddressMode`.
    constexpr std::string_view names[] = {"wrap",  "clamp",        "mirror", "border",
                                          "point", "unnormalized", "srgb",   "integer"};
    if (const size_t index = option_value::choice(word, names); index < 4)
        texture.address_modes.fill(ptx::Texture::AddressMode(index));
    if (word == "point" || word == "integer") texture.linear_filter = false;
    if (word == "unnormalized") texture.normalised_coordinates = false;
    if (word == "srgb") texture.srgb = true;
    if (word == "integer") texture.normalised_reads = false;
    if ((word == "srgb" || word == "integer") && texture.channel_bits != 8)
        fail("{} is only for an image of bytes", word);
}

template <class Texel>
std::string padded_rows(const Image<Texel>& image, ptx::Texture& texture) {
    // CUDA's limit for a texture in pitched memory.
    constexpr int longest_side = 65000;
    const auto [width, height] = image.size;
    if (std::max(width, height) > longest_side)
        fail("the image is {}x{}, and a texture's side is at most {}", width, height, longest_side);
    const size_t row = size_t(width) * sizeof(Texel);
    texture.width = uint32_t(width);
    texture.height = uint32_t(height);
    texture.pitch = (row + 511) / 512 * 512;
    texture.channels = 4;
    texture.channel_bits = 2 * sizeof(Texel);
    std::string bytes(texture.pitch * texture.height, '\0');
    for (int y = 0; y < height; ++y)
        std::memcpy(&bytes[size_t(y) * texture.pitch], &image.at(0, y), row);
    return bytes;
}

}  // namespace

std::string encode_elements(const GivenValue& given, const ElementType& type, bool is_array) {
    if (!given.file.empty()) return encode_array(given, type, is_array);
    if (type.scalars.empty())
        fail("what it points to has no known type, so it takes only a .npy file");
    return scattered(given.words.size(), type, is_array,
                     [&](size_t i, const ptx::Scalar& scalar, char* place) {
                         const uint64_t bits = bits_of_word(given.words[i], scalar);
                         std::memcpy(place, &bits, size_of(scalar.type));
                     });
}

std::string encode_texture(const GivenValue& given, ptx::Texture& texture) {
    if (given.file.empty()) fail("it is a texture object, which takes an image file");
    const bool has_bytes = !holds_floats(given.file);
    texture.format =
        has_bytes ? ptx::Texture::Format::unsigned_integer : ptx::Texture::Format::floating;
    texture.normalised_reads = has_bytes;
    texture.linear_filter = texture.normalised_coordinates = true;
    std::string texels =
        has_bytes ? padded_rows(decode_rgba8(given.contents, given.file.native()), texture)
                  : padded_rows<Rgba>(decode_floats(given.contents, given.file), texture);
    for (const std::string& word : given.words) set_texture_mode(texture, word);
    return texels;
}

}  // namespace nancast
