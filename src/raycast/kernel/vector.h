#pragma once

#include "raycast/kernel/arithmetic.h"

namespace nancast {

struct Vec2 {
    float x, y;
};

/// `Vec3 v;` is left unwritten, as a float would be.
template <class T>
struct Vector3 {
    T x, y, z;

    Vector3() = default;

    /// Takes any mix of numbers, so that `Vec3{1, 0.5, x}` is no narrowing error.
    template <class X, class Y, class Z>
    NANCAST_FN constexpr Vector3(X first, Y second, Z third)
        : x(static_cast<T>(first)), y(static_cast<T>(second)), z(static_cast<T>(third)) {}

    template <class U>
    NANCAST_FN constexpr explicit Vector3(const Vector3<U>& v) : Vector3(v.x, v.y, v.z) {}

#ifdef __CUDACC__
    NANCAST_FN constexpr explicit Vector3(const float3& v) : Vector3(v.x, v.y, v.z) {}
    NANCAST_FN constexpr operator float3() const {
        return {float(x), float(y), float(z)};
    }
#endif

    NANCAST_FN constexpr T operator[](int axis) const {
        return axis == 0 ? x : axis == 1 ? y : z;
    }
    NANCAST_FN constexpr T& operator[](int axis) {
        return axis == 0 ? x : axis == 1 ? y : z;
    }

    friend NANCAST_FN Vector3 operator-(Vector3 a) {
        return {-a.x, -a.y, -a.z};
    }
    friend NANCAST_FN bool operator==(Vector3 a, Vector3 b) {
        return a.x == b.x && a.y == b.y && a.z == b.z;
    }
    friend NANCAST_FN bool operator!=(Vector3 a, Vector3 b) {
        return !(a == b);
    }

    // No macro defines these, since NVRTC before 12.8 mishandles such a function under -G.
    // clang-format off
    friend NANCAST_FN Vector3 operator+(Vector3 a, Vector3 b) {
        return {scalar::sum(a.x, b.x), scalar::sum(a.y, b.y), scalar::sum(a.z, b.z)};
    }
    friend NANCAST_FN Vector3 operator-(Vector3 a, Vector3 b) {
        return {scalar::difference(a.x, b.x), scalar::difference(a.y, b.y),
                scalar::difference(a.z, b.z)};
    }
    friend NANCAST_FN Vector3 operator*(Vector3 a, Vector3 b) {
        return {scalar::product(a.x, b.x), scalar::product(a.y, b.y), scalar::product(a.z, b.z)};
    }
    friend NANCAST_FN Vector3 operator/(Vector3 a, Vector3 b) {
        return {scalar::quotient(a.x, b.x), scalar::quotient(a.y, b.y), scalar::quotient(a.z, b.z)};
    }
    friend NANCAST_FN Vector3 operator+(Vector3 a, T b) { return a + Vector3{b, b, b}; }
    friend NANCAST_FN Vector3 operator-(Vector3 a, T b) { return a - Vector3{b, b, b}; }
    friend NANCAST_FN Vector3 operator*(Vector3 a, T b) { return a * Vector3{b, b, b}; }
    friend NANCAST_FN Vector3 operator/(Vector3 a, T b) { return a / Vector3{b, b, b}; }
    friend NANCAST_FN Vector3 operator+(T a, Vector3 b) { return Vector3{a, a, a} + b; }
    friend NANCAST_FN Vector3 operator-(T a, Vector3 b) { return Vector3{a, a, a} - b; }
    friend NANCAST_FN Vector3 operator*(T a, Vector3 b) { return Vector3{a, a, a} * b; }
    friend NANCAST_FN Vector3 operator/(T a, Vector3 b) { return Vector3{a, a, a} / b; }
    NANCAST_FN Vector3& operator+=(Vector3 b) { return *this = *this + b; }
    NANCAST_FN Vector3& operator-=(Vector3 b) { return *this = *this - b; }
    NANCAST_FN Vector3& operator*=(Vector3 b) { return *this = *this * b; }
    NANCAST_FN Vector3& operator/=(Vector3 b) { return *this = *this / b; }
    NANCAST_FN Vector3& operator+=(T b) { return *this = *this + b; }
    NANCAST_FN Vector3& operator-=(T b) { return *this = *this - b; }
    NANCAST_FN Vector3& operator*=(T b) { return *this = *this * b; }
    NANCAST_FN Vector3& operator/=(T b) { return *this = *this / b; }
    // clang-format on
};

using Vec3 = Vector3<float>;
using Vec3d = Vector3<double>;

/// A namespace of their own keeps these from argument-dependent lookup: a user's unqualified
/// `dot(a, b)` must run the user's `dot`, which may be the very bug.
namespace math {

template <class T = float>
NANCAST_FN Vector3<T> sub(Vector3<T> a, Vector3<T> b) {
    return a - b;
}

template <class T = float>
NANCAST_FN T dot(Vector3<T> a, Vector3<T> b) {
    const Vector3<T> products = a * b;
    return scalar::sum(scalar::sum(products.x, products.y), products.z);
}

template <class T = float>
NANCAST_FN Vector3<T> cross(Vector3<T> a, Vector3<T> b) {
    return Vector3<T>{a.y, a.z, a.x} * Vector3<T>{b.z, b.x, b.y} -
           Vector3<T>{a.z, a.x, a.y} * Vector3<T>{b.y, b.z, b.x};
}

template <class T = float>
NANCAST_FN T length(Vector3<T> a) {
    return scalar::square_root(math::dot(a, a));
}

/// NaN for a zero vector.
template <class T = float>
NANCAST_FN Vector3<T> normalize(Vector3<T> a) {
    return a / math::length(a);
}

}  // namespace math

/// Helpers of nancast's own code, kept apart so that `using namespace nancast::math` brings in
/// no more than the five above.
namespace vector {

template <class T>
NANCAST_FN Vector3<T> lesser(Vector3<T> a, Vector3<T> b) {
    return {scalar::lesser(a.x, b.x), scalar::lesser(a.y, b.y), scalar::lesser(a.z, b.z)};
}

template <class T>
NANCAST_FN Vector3<T> greater(Vector3<T> a, Vector3<T> b) {
    return {scalar::greater(a.x, b.x), scalar::greater(a.y, b.y), scalar::greater(a.z, b.z)};
}

NANCAST_FN Vec3 magnitudes(Vec3 a) {
    return {scalar::magnitude(a.x), scalar::magnitude(a.y), scalar::magnitude(a.z)};
}

template <class T>
NANCAST_FN T largest_magnitude(Vector3<T> a) {
    return scalar::greater(scalar::greater(scalar::magnitude(a.x), scalar::magnitude(a.y)),
                           scalar::magnitude(a.z));
}

NANCAST_FN bool is_finite(Vec3 a) {
    return scalar::is_finite(a.x) && scalar::is_finite(a.y) && scalar::is_finite(a.z);
}

}  // namespace vector
}  // namespace nancast
