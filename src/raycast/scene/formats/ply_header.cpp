#include "raycast/scene/formats/ply_header.h"

#include <algorithm>

#include "base/text.h"

namespace nancast {
namespace {

ScalarType to_ply_type(std::string_view word, const TextScanner& scanner) {
    // In the order of ScalarType.
    constexpr std::array<std::array<std::string_view, 2>, 10> names{{{"char", "int8"},
                                                                     {"uchar", "uint8"},
                                                                     {"short", "int16"},
                                                                     {"ushort", "uint16"},
                                                                     {"int", "int32"},
                                                                     {"uint", "uint32"},
                                                                     {"int64", "int64"},
                                                                     {"uint64", "uint64"},
                                                                     {"float", "float32"},
                                                                     {"double", "float64"}}};
    for (size_t i = 0; i < names.size(); ++i) {
        if (is_keyword(word, names[i][0]) || is_keyword(word, names[i][1])) {
            return static_cast<ScalarType>(i);
        }
    }
    scanner.refuse(fmt::format("{} is not a PLY type", quoted_excerpt(word)));
}

PlyProperty read_ply_property(TextScanner& scanner) {
    std::optional<ScalarType> length_type;
    std::string_view word = scanner.word();
    if (is_keyword(word, "list")) {
        length_type = to_ply_type(scanner.word(), scanner);
        word = scanner.word();
    }
    const ScalarType type = to_ply_type(word, scanner);
    const std::string_view name = scanner.word();
    if (name.empty()) scanner.refuse("a property has no name");
    return {to_lower(name), type, length_type};
}

PlyElement read_ply_element(TextScanner& scanner) {
    std::string name = to_lower(scanner.word());
    const int64_t count = scanner.to_integer(scanner.word());
    if (count < 0) scanner.refuse(fmt::format("an element's count is negative: {}", count));
    return {std::move(name), static_cast<uint64_t>(count), scanner.place(), {}};
}

std::optional<std::endian> read_ply_format(TextScanner& scanner) {
    const std::string_view word = scanner.word();
    if (is_keyword(word, "binary_little_endian")) return std::endian::little;
    if (is_keyword(word, "binary_big_endian")) return std::endian::big;
    if (is_keyword(word, "ascii")) return std::nullopt;
    scanner.refuse(fmt::format("{} is not a PLY format", quoted_excerpt(word)));
}

/// If the header's lines end in CR alone, an LF after the last one is the first byte of the data.
size_t length_of_line_end(std::string_view bytes, size_t at) {
    const size_t first_end = bytes.find_first_of("\r\n");
    const auto is_crlf = [&](size_t offset) { return bytes.substr(offset).starts_with("\r\n"); };
    if (at == bytes.size()) return 0;
    return is_crlf(at) && (bytes[first_end] == '\n' || is_crlf(first_end)) ? 2 : 1;
}

}  // namespace

std::optional<size_t> PlyElement::find(std::initializer_list<std::string_view> names,
                                       bool list) const {
    for (const std::string_view wanted : names) {
        for (size_t i = 0; i < properties.size(); ++i) {
            const PlyProperty& property = properties[i];
            if (property.name == wanted && property.length_type.has_value() == list) return i;
        }
    }
    return std::nullopt;
}

PlyHeader read_ply_header(std::string_view bytes, TextScanner& scanner, const MeshDraft& draft) {
    if (!is_keyword(scanner.next_word(), "ply")) {
        draft.refuse(scanner.place(), "not a PLY file: it doesn't start with 'ply'");
    }
    PlyHeader header;
    bool has_format = false;
    while (true) {
        scanner.rest_of_line();
        const std::string_view keyword = scanner.next_word();
        if (keyword.empty()) scanner.truncated("in its header");
        if (is_keyword(keyword, "end_header")) break;
        if (is_keyword(keyword, "format")) {
            header.byte_order = read_ply_format(scanner);
            has_format = true;
        } else if (is_keyword(keyword, "element")) {
            header.elements.push_back(read_ply_element(scanner));
        } else if (is_keyword(keyword, "property")) {
            if (header.elements.empty()) scanner.refuse("a property comes before any element");
            header.elements.back().properties.push_back(read_ply_property(scanner));
        } else if (!header.elements.empty() && !is_keyword(keyword.substr(0, 7), "comment") &&
                   !is_keyword(keyword, "obj_info")) {
            // Before the elements, old exporters write remarks with no keyword.
            scanner.refuse(fmt::format("{} has no place in a PLY header", quoted_excerpt(keyword)));
        }
    }
    if (!has_format) scanner.refuse("the header has no 'format' line");
    if (!scanner.rest_of_line().empty()) scanner.refuse("'end_header' is not alone on its line");
    header.body_offset = scanner.offset() + length_of_line_end(bytes, scanner.offset());
    return header;
}

}  // namespace nancast
