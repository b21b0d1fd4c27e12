#pragma once

#include <gtest/gtest.h>

#include <string>

#include "raycast/scene/inspect.h"
#include "raycast/scene/read.h"
#include "scene/samples/soundness.h"
#include "support/files.h"

namespace nancast::test {

inline Mesh parsed(const std::string& bytes, const Path& name, const ReadOptions& options = {}) {
    Mesh mesh = parse_mesh(bytes, name, options);
    EXPECT_EQ(unsoundness_of(mesh), "") << name;
    return mesh;
}

inline std::string refusal(const std::string& bytes, const Path& name,
                           const ReadOptions& options = {}) {
    return error_of([&] { parse_mesh(bytes, name, options); });
}

inline Vec3 corner(const Mesh& mesh, size_t face, int k) {
    return mesh.positions.at(mesh.faces.at(face).index[k]);
}

template <class T>
T value_at(const Mesh& mesh, const Attribute<T>& attribute, size_t face, int k) {
    return attribute.values.at(mesh.corners_of(attribute, face).index[k]);
}

/// As long as the face's area.
inline Vec3 area_vector(const Mesh& mesh, size_t face) {
    const Vec3 first = corner(mesh, face, 0);
    return math::cross(corner(mesh, face, 1) - first, corner(mesh, face, 2) - first) * 0.5F;
}

inline std::string only_warning(const Mesh& mesh) {
    return mesh.warnings.size() == 1 ? mesh.warnings[0]
                                     : testing::PrintToString(mesh.warnings.size()) + " warnings";
}

/// "0 1 2, 0 2 3"
inline std::string faces_of(const Mesh& mesh) {
    std::string text;
    for (const Corners& face : mesh.faces) {
        text += text.empty() ? "" : ", ";
        for (int k = 0; k < 3; ++k) text += (k == 0 ? "" : " ") + std::to_string(face.index[k]);
    }
    return text;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
    EXPECT_NE(text.find(from), std::string::npos) << from;
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
    }
    return text;
}

/// To within rounding.
inline testing::AssertionResult is_near(Vec3 a, Vec3 b) {
    if (math::length(a - b) < 1e-5F) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it is " << a.x << ", " << a.y << ", " << a.z;
}

}  // namespace nancast::test
