#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "raycast/scene/formats/draft.h"

namespace nancast {

class GltfJson;

/// A value of the document, or the lack of one. Asking for the wrong type is an error that names
/// the value and its place: nothing falls back to a default unless it is absent.
class GltfValue {
public:
    explicit operator bool() const { return json_ != nullptr; }

    GltfValue operator[](std::string_view key) const;
    GltfValue operator[](size_t index) const;
    GltfValue extension(std::string_view name) const { return (*this)["extensions"][name]; }

    /// Of an array; 0 if it is absent.
    size_t size() const;

    /// A whole number from 0 to 2^48, so that sums and small products can't overflow.
    uint64_t whole() const;
    uint64_t whole_or(uint64_t absent) const { return json_ ? whole() : absent; }
    double number() const;
    /// As many numbers as `absent` has.
    std::vector<double> numbers_or(std::vector<double> absent) const;
    const std::string& text() const;
    bool is_true() const;

    /// The element of the top-level array `list` whose index this value is.
    GltfValue refers_to(std::string_view list) const;

    Place place() const;
    template <class... Args>
    [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
        refuse_text(fmt::format(cause, std::forward<Args>(args)...));
    }

private:
    friend GltfJson;
    GltfValue(const GltfJson& document, const nlohmann::json* json, std::string path)
        : document_(&document), json_(json), path_(std::move(path)) {}

    [[noreturn]] void refuse_text(std::string_view cause) const;
    void expect(bool is_right_type, std::string_view wanted) const;

    const GltfJson* document_;
    const nlohmann::json* json_;
    std::string path_;  // As in "accessors[3].count".
};

class GltfJson {
public:
    /// `start` is where the text stands: line 1, or a byte of a GLB file.
    GltfJson(std::string text, Place start, const MeshDraft& draft);
    ~GltfJson();

    GltfValue root() const { return {*this, root_.get(), ""}; }

private:
    friend GltfValue;
    using Members = std::map<std::string, size_t, std::less<>>;

    Place place_at(size_t offset) const;
    Place place_of(std::string_view path) const;
    const Members& members_at(size_t offset) const;

    std::string text_;
    Place start_;
    const MeshDraft& draft_;
    std::unique_ptr<nlohmann::json> root_;
    std::vector<size_t> line_ends_;
    mutable std::map<size_t, Members> members_;
};

}  // namespace nancast
