// What a user's `shade` can ask of the scene.
#pragma once

#include "raycast/kernel/order.h"
#include "raycast/kernel/pixel.h"

#ifdef __CUDACC__
#define NANCAST_DEVICE_FN __device__ __forceinline__
#else
#define NANCAST_DEVICE_FN inline
#endif

#ifndef NANCAST_REAL
#define NANCAST_REAL float
#endif
#ifndef NANCAST_ALL_PAIRS
#define NANCAST_ALL_PAIRS 0
#endif

namespace nancast {

/// float or double: the `precision` switch.
using Real = NANCAST_REAL;

#if NANCAST_MOLLER_TRUMBORE
using ChosenBuiltIn = BuiltInCode<Real, MollerTrumboreTest<Real>, NANCAST_ALL_PAIRS>;
#else
using ChosenBuiltIn = BuiltInCode<Real, WatertightTest<Real>, NANCAST_ALL_PAIRS>;
#endif

/// On a miss `triangle` is -1, `hit.t` is +Inf, and all else is zero.
struct TracedSurface : Surface {
    bool found;

    NANCAST_FN operator bool() const { return found; }
};

/// Its rays use the same `intersect` as the camera's. `Surface::ray_toward` makes one that
/// doesn't hit the face it leaves.
class Scene {
public:
    NANCAST_FN Scene(const FrameData& data, const FrameSettings& settings, PixelPosition pixel,
                     U32 sample = 0)
        : data_(data), settings_(settings), pixel_(pixel), sample_(sample) {}

    NANCAST_FN PixelPosition pixel() const { return pixel_; }

    /// Which of the pixel's `--samples` this is, from 0.
    NANCAST_FN int sample() const { return int(sample_); }

    /// One of the numbers in [0, 1) that this pixel and sample have, the same on every device.
    NANCAST_FN float random(int index) const {
        return pixel_samples::random_number(pixel_, sample_, U32(index));
    }

    /// The value of `--param index=...`; 0 if it is unset, or if there is no such index.
    NANCAST_FN float param(int index) const {
        return U32(index) < U32(param_count) ? settings_.params[index] : 0.0F;
    }

    /// Unit, toward the key light of the built-in shading.
    NANCAST_FN Vec3 light() const { return settings_.light; }

    /// Whether the ray meets any face between its `t_min` and `t_max`.
    NANCAST_DEVICE_FN bool occluded(const Ray& ray) const;

    /// The nearest face that the ray meets.
    NANCAST_DEVICE_FN TracedSurface trace(const Ray& ray) const;

    /// The colour that the built-in shading gives a surface, with its shadow and no `--ao`.
    NANCAST_DEVICE_FN Vec3 lit(const Surface& s) const;

#ifdef NANCAST_SHADOWED
    /// Later rays may start from this surface, which lay `distance` along its own ray.
    NANCAST_FN void note_surface(const Surface& s, float distance) const {
        const Vec3 normal = s.geometric_normal;
        latest_ = {s.triangle, s.position, math::dot(normal, s.view) < 0 ? -normal : normal,
                   1e-3F * distance + 64 * s.clearance};
        if (first_.triangle == no_triangle) first_ = latest_;
    }
#endif

private:
#ifdef NANCAST_SHADOWED
    struct Departure {
        int triangle = no_triangle;
        Vec3 point{0, 0, 0};
        Vec3 outward{0, 0, 0};  ///< The face's normal, on the side from which it was seen.
        float reach = 0;        ///< A ray that starts this near the point has left the face.

        NANCAST_FN float distance_to(const Ray& ray) const {
            return vector::largest_magnitude(ray.origin - point);
        }
        NANCAST_FN bool is_hit_again(const Ray& ray, const Intersection& found,
                                     CastPurpose purpose) const {
            // A face does shade itself from a light behind it.
            if (purpose == CastPurpose::occluded && math::dot(ray.direction, outward) < 0)
                return false;
            return found.found() && found.triangle == triangle && distance_to(ray) <= reach;
        }
    };
    mutable Departure first_, latest_;
#endif

    template <class Code, CastPurpose purpose>
    NANCAST_FN Intersection checked_cast(const Ray& ray) const {
        const Intersection found = marked_cast<Code, purpose>(data_.tree, ray);
#ifdef NANCAST_SHADOWED
        const Departure left =
            first_.distance_to(ray) < latest_.distance_to(ray) ? first_ : latest_;
        if (left.is_hit_again(ray, found, purpose))
            raise_alarm(CastPurpose::self_intersection, ray, found.triangle);
#endif
        return found;
    }

    template <class Code>
    NANCAST_FN bool occluded_with(const Ray& ray) const {
        return checked_cast<Code, CastPurpose::occluded>(ray).found();
    }

    template <class Code>
    NANCAST_FN TracedSurface trace_with(const Ray& ray) const {
        const Intersection found = checked_cast<Code, CastPurpose::trace>(ray);
        if (found.found()) {
            const TracedSurface seen{surface_at(data_.mesh, ray, found, pixel_), true};
#ifdef NANCAST_SHADOWED
            note_surface(seen, found.hit.t * vector::largest_magnitude(ray.direction));
#endif
            return seen;
        }
        TracedSurface miss{};
        miss.triangle = no_triangle;
        miss.hit.t = scalar::infinity();
        return miss;
    }

    const FrameData& data_;
    const FrameSettings& settings_;
    PixelPosition pixel_;
    U32 sample_;
};

#ifndef NANCAST_USER_ONLY
NANCAST_DEVICE_FN Vec3 Scene::lit(const Surface& s) const {
    const bool sees_light = faces_light(s, settings_) && !occluded(s.ray_toward(light()));
    return lit_color<Real>(s, settings_, sees_light, 0);
}
#endif

/// Room for a T that no constructor touches, as shared memory needs.
template <class T>
struct Storage {
    alignas(T) unsigned char bytes[sizeof(T)];

    NANCAST_FN T& value() { return *reinterpret_cast<T*>(bytes); }
};

#ifdef __CUDACC__
NANCAST_DEVICE_FN U32 thread_in_block() {
    return threadIdx.x;
}
#endif

// The casts can be defined only once the user's `intersect` is known, where the user's macros
// are in force: hence these names.
using nancast_ray = Ray;
using nancast_scene = Scene;
using nancast_traced = TracedSurface;

}  // namespace nancast
