#include "raycast/rays.h"

#include <fmt/ranges.h>

#include <array>

#include "base/bytes.h"
#include "base/parallel.h"
#include "base/text.h"
#include "image/limits.h"
#include "image/npy.h"

namespace nancast {
namespace {

Size size_of_ray_array(const std::vector<uint64_t>& shape, std::string_view name) {
    if (shape.size() == 2 && shape[1] == 6) return checked_size(shape[0], 1, name);
    if (shape.size() == 3 && shape[2] == 6) return checked_size(shape[1], shape[0], name);
    fail("{}: the shape is ({}); rays need (H,W,6) or (N,6), origin then direction", name,
         fmt::join(shape, ","));
}

template <class Real>
void copy_rays(std::string_view data, Vec3d mesh_origin, RayImage& rays) {
    parallel_ranges(rays.pixels.size(), 1 << 16, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            const auto v = load_number<std::array<Real, 6>>(&data[6 * i * sizeof(Real)]);
            rays.pixels[i] = {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
            if (mesh_origin != Vec3d{0, 0, 0}) {
                rays.pixels[i].origin = Vec3(Vec3d{v[0], v[1], v[2]} - mesh_origin);
            }
        }
    });
}

}  // namespace

RayImage decode_rays(std::string_view bytes, std::string_view name, Vec3d mesh_origin) {
    const NpyArray array = parse_npy(bytes, name);
    const std::string_view type = array.type;
    if (type != "<f4" && type != ">f4" && type != "<f8" && type != ">f8") {
        fail("{}: the array holds {}; rays need float32 or float64", name, quoted_excerpt(type));
    }
    const Size size = size_of_ray_array(array.shape, name);
    const NpyNumbers numbers = numbers_of(array, name);
    RayImage rays(size);
    (numbers.width == 8 ? copy_rays<double> : copy_rays<float>)(numbers.bytes, mesh_origin, rays);
    return rays;
}

RayImage read_rays(const Path& path, Vec3d mesh_origin) {
    return decode_rays(read_file(path), path.string(), mesh_origin);
}

}  // namespace nancast
