#include "render/scenes.h"

namespace nancast::test {

Mesh mesh_of(std::vector<Vec3> corners) {
    Mesh mesh;
    for (U32 i = 0; i + 2 < corners.size(); i += 3) mesh.faces.push_back({{i, i + 1, i + 2}});
    mesh.positions = std::move(corners);
    return mesh;
}

Mesh moved(Mesh mesh, float scale, Vec3 shift) {
    for (Vec3& position : mesh.positions) position = position * scale + shift;
    return mesh;
}

Mesh triangle_soup(U32 seed, int count) {
    Dice dice(seed);
    std::vector<Vec3> corners;
    for (int i = 0; i < count; ++i) {
        const float size = i % 50 == 0 ? 0.8F : i % 3 == 0 ? 0.02F : 0.15F;
        Vec3 a = dice.in_cube(1), b = a + dice.in_cube(size), c = a + dice.in_cube(size);
        if (i % 7 == 0) c = (a + b) * 0.5F + dice.in_cube(size * 1e-3F);
        if (i % 5 == 0) a[i % 3] = b[i % 3] = c[i % 3] = float(i % 4) * 0.25F;
        corners.insert(corners.end(), {a, b, c});
        if (i % 11 == 0) corners.insert(corners.end(), {a, b, c});
    }
    return mesh_of(std::move(corners));
}

size_t differing_pixels(const Frame& a, const Frame& b) {
    const auto same = [](float x, float y) {
        return scalar::bits_of(x) == scalar::bits_of(y) || (scalar::is_nan(x) && scalar::is_nan(y));
    };
    size_t count = 0;
    for (size_t i = 0; i < a.pixels.pixels.size(); ++i) {
        const Pixel p = a.pixels.pixels[i], q = b.pixels.pixels.at(i);
        const PixelHit g = a.hits.pixels[i], h = b.hits.pixels.at(i);
        count += p.flags != q.flags || g.triangle != h.triangle || !same(g.t, h.t) ||
                 !same(p.color.x, q.color.x) || !same(p.color.y, q.color.y) ||
                 !same(p.color.z, q.color.z);
    }
    return count;
}

Job BuiltIn::camera_job(Mesh mesh, const CameraRequest& camera, Size size) {
    Job job;
    job.model = std::make_shared<const Model>(std::move(mesh));
    job.size = size;
    job.camera =
        place_camera(camera, job.model->bounds(), double(size.width) / size.height, job.notes);
    job.arch = device().arch();
    return job;
}

Job BuiltIn::ray_job(Mesh mesh, const std::vector<StoredRay>& rays) {
    const int height = rays.size() % 100 == 0 ? 100 : 1;
    Job job = camera_job(std::move(mesh), {}, {int(rays.size()) / height, height});
    RayImage image(job.size);
    image.pixels = rays;
    job.rays = std::make_shared<const RayImage>(std::move(image));
    return job;
}

Frame BuiltIn::render_as(Job job, std::string_view variant) {
    job.variant = parse_variant(variant);
    return device().render(job);
}

NANCAST_ON_DEVICES(BuiltIn);

}  // namespace nancast::test
