#pragma once

#include <optional>
#include <span>
#include <vector>

#include "raycast/scene/formats/ply_header.h"

namespace nancast {

/// One record of an element, in ASCII or binary.
struct PlyRecord {
    Place place;
    std::vector<double> values;
    std::vector<size_t> starts;  ///< Of each property in `values`, and then their end.
    std::vector<size_t> bytes;   ///< In a binary file, where each property's values start.

    double scalar(size_t property) const { return values[starts[property]]; }
    std::span<const double> list(size_t property) const {
        return std::span(values).subspan(starts[property], starts[property + 1] - starts[property]);
    }
};

/// Binary records that all have the same size, for reading on all cores.
struct PlyTable {
    const char* data;
    Place place;
    size_t stride;
    std::vector<size_t> offsets;  ///< Of each property in a record; a list starts with its length.
    std::endian order;

    double load(size_t record, size_t offset, ScalarType type) const {
        return load_scalar(data + record * stride + offset, type, order);
    }
};

/// What follows the header, element by element.
class PlyBody {
public:
    PlyBody(std::string_view bytes, const PlyHeader& header, TextScanner& scanner,
            MeshDraft& draft);

    /// Fails at once if the header promises more than the file can hold.
    void check_size(const PlyHeader& header) const;

    /// Record number `index` of the element; throws `Truncation` at the end of the file.
    const PlyRecord& read(const PlyElement& element, uint64_t index);

    /// The whole element, if the file is binary and long enough for every list in it to have
    /// `list_length` values (0 allows no lists). It doesn't advance: check the lengths, then
    /// `pass`.
    std::optional<PlyTable> peek_table(const PlyElement& element, size_t list_length) const;
    void pass(const PlyTable& table, uint64_t records) { at_ += table.stride * records; }

    /// Warns of data that the header doesn't count.
    void check_end();

private:
    std::optional<double> read_value(ScalarType type);

    std::string_view bytes_;
    std::optional<std::endian> order_;
    size_t at_;
    TextScanner& scanner_;
    MeshDraft& draft_;
    PlyRecord record_;
};

}  // namespace nancast
