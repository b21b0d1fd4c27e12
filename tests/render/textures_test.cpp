// Base-colour textures, and samples.
#include "image/png.h"
#include "render/scenes.h"
#include "support/files.h"

namespace nancast::test {
namespace {

class Textured : public BuiltIn {
protected:
    Textured() {
        Image<Rgb8> image({2, 2});
        image.pixels = {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {255, 255, 255}};
        folder_.write("in/four.png", encode_png(image));
        folder_.write("outside.png", encode_png(image));
        const float floats[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0, 0, 1, 1, 1, 1, 0, 0, 0};
        folder_.write("in/square.bin", {reinterpret_cast<const char*>(floats), sizeof floats});
    }

    /// The square fills the picture.
    static Request request_for(const std::string& mesh) {
        Request request;
        request.mesh = mesh;
        request.size = {2, 2};
        request.camera = {Vec3d{0, 0, 1}, Vec3d{0, 0, 0}, std::nullopt, 90};
        return request;
    }

    Request obj_with(const std::string& map) const {
        folder_.write("in/square.mtl", "newmtl m\nKd 1 1 1\nmap_Kd " + map + "\n");
        return request_for(
            folder_.write("in/square.obj",
                          "mtllib square.mtl\nusemtl m\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
                          "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"));
    }

    Request gltf_with(const std::string& texture, const std::string& sampler) {
        return request_for(folder_.write("in/" + std::to_string(++files_written_) + ".gltf",
                                         R"({"asset": {"version": "2.0"},
"scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
"meshes": [{"primitives": [{"mode": 6, "material": 0, "attributes": {"POSITION": 0, "TEXCOORD_1": 1}}]}],
"buffers": [{"uri": "square.bin", "byteLength": 80}], "bufferViews": [{"buffer": 0, "byteLength": 80}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
              {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2"}],
"images": [{"uri": "four.png"}], "textures": [{"source": 0, "sampler": 0}],
"materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 1)" +
                                             texture + "}}}], \"samplers\": [{" + sampler + "}]}"));
    }

    /// A letter for each pixel, in reading order: its one strong channel, or w for all.
    static std::string letters(const Request& request) {
        std::string text;
        for (const Pixel& pixel : render(request).pixels.pixels) {
            const auto [r, g, b] = pixel.color;
            text += r > 2 * (g + b) ? 'r' : g > 2 * (r + b) ? 'g' : b > 2 * (r + g) ? 'b' : 'w';
        }
        return text;
    }

    ScratchFolder folder_;
    int files_written_ =
        0;  ///< A file that is rewritten at once, with its size kept, looks unchanged.
};
NANCAST_ON_DEVICES(Textured);

TEST_P(Textured, MaterialFilesPlaceTheImage) {
    EXPECT_EQ(letters(obj_with("four.png")), "rgbw");
    EXPECT_EQ(letters(obj_with("-o 0.5 0 0 four.png")), "grwb");
    EXPECT_EQ(letters(obj_with("-o 0.5 0 0 -clamp on four.png")), "ggww");
}

TEST_P(Textured, GltfHasUvSetsTransformsAndWrapModes) {
    const std::string shifted = R"(, "extensions": {"KHR_texture_transform": {"offset": [1, 0]}})";
    EXPECT_EQ(letters(gltf_with("", "")), "rgbw");
    EXPECT_EQ(letters(gltf_with(shifted, "")), "rgbw");
    EXPECT_EQ(letters(gltf_with(shifted, R"("wrapS": 33648)")), "grwb");
    EXPECT_EQ(letters(gltf_with(shifted, R"("wrapS": 33071)")), "ggww");
}

TEST_P(Textured, AnImageThatCannotBeUsedIsANote) {
    folder_.write("in/broken.png", "\x89PNG and no more");
    for (const char* image : {"missing.png", "broken.png", "../outside.png"}) {
        const Request request = obj_with(image);
        EXPECT_EQ(letters(request), "wwww") << image;
        EXPECT_CONTAINS(testing::PrintToString(job_for(request).notes), image);
    }
}

TEST_P(Textured, StrictSamplesHaveTheCpusBitsAndSmoothAnEdge) {
    Request request = obj_with("-s 3.3 2.1 1 four.png");
    request.size = {23, 17};
    request.camera.eye = {0.7, 0.4, 2};
    request.variant = parse_variant("strict");
    request.ao = 1;
    const Frame one = render(request);
    request.samples = 9;
    const Frame many = render(request);
    EXPECT_EQ(differing_pixels(many, workspace().device(DeviceKind::cpu).render(job_for(request))),
              0U);
    size_t blended = 0;
    for (size_t i = 0; i < one.pixels.pixels.size(); ++i) {
        const Pixel &centre = one.pixels.pixels[i], &mean = many.pixels.pixels[i];
        ASSERT_EQ(centre.flags, mean.flags) << "the first sample gives the hit";
        blended += centre.flags == 0 && math::length(mean.color - centre.color) > 0.02F ? 1 : 0;
    }
    EXPECT_GT(blended, 3U);
}

}  // namespace
}  // namespace nancast::test
