#include "raycast/scene/formats/ply_body.h"

#include <cmath>

#include "base/text.h"

namespace nancast {

PlyBody::PlyBody(std::string_view bytes, const PlyHeader& header, TextScanner& scanner,
                 MeshDraft& draft)
    : bytes_(bytes),
      order_(header.byte_order),
      at_(header.body_offset),
      scanner_(scanner),
      draft_(draft) {}

void PlyBody::check_size(const PlyHeader& header) const {
    uint64_t left = bytes_.size() - at_ + (order_ ? 0 : 1);  // The last line needs no end.
    for (const PlyElement& element : header.elements) {
        uint64_t least = 0;
        for (const PlyProperty& property : element.properties) {
            least += order_ ? size_of(property.length_type.value_or(property.type)) : 2;
        }
        if (least > 0 && element.count > left / least) {
            const std::string cause = fmt::format(
                "the file is truncated: "
                "the header promises {} of {}, more than its {} bytes can hold",
                counted(element.count, "record"), quoted_excerpt(element.name),
                with_commas(bytes_.size()));
            throw Truncation(draft_.message(element.place, cause));
        }
        left -= element.count * least;
    }
}

std::optional<double> PlyBody::read_value(ScalarType type) {
    if (order_) {
        if (size_of(type) > bytes_.size() - at_) return std::nullopt;
        return load_scalar(&bytes_[std::exchange(at_, at_ + size_of(type))], type, *order_);
    }
    const std::string_view word = scanner_.next_word();
    if (word.empty()) return std::nullopt;
    if (record_.place.unit == Place::Unit::none) record_.place = scanner_.place();
    return scanner_.to_number(word);
}

const PlyRecord& PlyBody::read(const PlyElement& element, uint64_t index) {
    record_.place = order_ ? Place{Place::Unit::byte, at_} : Place{};
    record_.values.clear();
    record_.starts.assign(1, 0);
    record_.bytes.clear();
    const auto needed_value = [&](ScalarType type) {
        if (const auto value = read_value(type)) return *value;
        const std::string where =
            fmt::format("after {} of the {} records of {}", with_commas(index),
                        with_commas(element.count), quoted_excerpt(element.name));
        if (!order_) scanner_.truncated(where);
        throw Truncation(
            draft_.message({Place::Unit::byte, bytes_.size()}, "the file is truncated " + where));
    };
    for (const PlyProperty& property : element.properties) {
        const double length = property.length_type ? needed_value(*property.length_type) : 1;
        if (length < 0 || length != std::floor(length)) {
            const std::string cause = fmt::format(
                "{} is not the length of a list; do the header's counts match the data?", length);
            draft_.refuse(record_.place, cause);
        }
        record_.bytes.push_back(at_);
        for (uint64_t i = 0; static_cast<double>(i) < length; ++i) {
            record_.values.push_back(needed_value(property.type));
        }
        record_.starts.push_back(record_.values.size());
    }
    // Without this, one value too many or too few would shift all the rest.
    if (!order_ && !scanner_.word().empty()) {
        draft_.refuse(
            record_.place,
            fmt::format("the values of this {} record don't match the header's properties",
                        quoted_excerpt(element.name)));
    }
    record_.place.item = static_cast<uint32_t>(index);
    return record_;
}

std::optional<PlyTable> PlyBody::peek_table(const PlyElement& element, size_t list_length) const {
    if (!order_) return std::nullopt;
    PlyTable table{bytes_.data() + at_, {Place::Unit::byte, at_}, 0, {}, *order_};
    for (const PlyProperty& property : element.properties) {
        if (property.length_type && list_length == 0) return std::nullopt;
        table.offsets.push_back(table.stride);
        table.stride += property.length_type
                            ? size_of(*property.length_type) + list_length * size_of(property.type)
                            : size_of(property.type);
    }
    if (table.stride == 0 || element.count > (bytes_.size() - at_) / table.stride) {
        return std::nullopt;
    }
    return table;
}

void PlyBody::check_end() {
    if (order_ ? trim(bytes_.substr(at_)).empty() : scanner_.next_word().empty()) return;
    draft_.warn(order_ ? Place{Place::Unit::byte, at_} : scanner_.place(),
                "left out the data from here on, which the header doesn't count");
}

}  // namespace nancast
