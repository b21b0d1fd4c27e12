#include <gtest/gtest.h>
#include <libdeflate.h>
#include <tinyexr.h>

#include <random>

#include "base/bytes.h"
#include "image/exr.h"
#include "image/limits.h"
#include "image/npy.h"
#include "image/png.h"
#include "raycast/rays.h"
#include "support/files.h"

namespace nancast::test {
namespace {

/// Random bits: as floats they include NaNs of many payloads, and subnormals.
template <class T>
Image<T> noise(Size size, unsigned seed) {
    Image<T> image(size);
    std::mt19937 random(seed);
    auto* bytes = reinterpret_cast<uint8_t*>(image.pixels.data());
    for (size_t i = 0; i < size.area() * sizeof(T); ++i) bytes[i] = static_cast<uint8_t>(random());
    return image;
}

template <class T>
std::string raw_bytes(const Image<T>& image) {
    return {reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size() * sizeof(T)};
}

std::string png_error(const std::string& bytes) {
    return error_of([&] { decode_png(bytes, "a.png"); });
}

TEST(Png, PixelsAndExtrasComeBack) {
    const PngExtras extras{{{"Title", "größe <&>\n"}, {"Empty", ""}},
                           {{"mask", raw_bytes(noise<uint8_t>({99, 9}, 1))}, {"none", ""}}};
    for (const Size size : {Size{1, 1}, {7, 1}, {1, 7}, {64, 33}, {70'000, 1}}) {
        const Image<Rgb8> image = noise<Rgb8>(size, 2);
        const Png png = decode_png(encode_png(image, extras), "a.png");
        EXPECT_EQ(png.image.size, size);
        EXPECT_TRUE(png.image.pixels == image.pixels);
        EXPECT_EQ(png.extras, extras);
    }
}

TEST(Png, EveryCutAndEveryChangedByteIsAnError) {
    const std::string bytes = encode_png(noise<Rgb8>({4, 4}, 3), {{{"a", "b"}}, {{"c", "d"}}});
    for (size_t at = 0; at < bytes.size(); ++at) {
        EXPECT_CONTAINS(png_error(bytes.substr(0, at)),
                        at < 8 ? "a.png: not a PNG file" : "is truncated");
        std::string changed = bytes;
        changed[at] ^= 1;
        EXPECT_CONTAINS(png_error(changed), "a.png: ") << at;
    }
}

TEST(Png, AHeaderThatPromisesTooMuchIsRefused) {
    const auto with_size = [](uint32_t side) {
        std::string bytes = encode_png(noise<Rgb8>({4, 4}, 3));
        std::string header = "IHDR";
        append_number(header, side, std::endian::big);
        append_number(header, side, std::endian::big);
        header += bytes.substr(24, 5);
        append_number(header, libdeflate_crc32(0, header.data(), header.size()), std::endian::big);
        return bytes.replace(12, header.size(), header);
    };
    EXPECT_EQ(png_error(with_size(4)), "");
    EXPECT_CONTAINS(png_error(with_size(5)), "cannot be decoded");
    EXPECT_CONTAINS(png_error(with_size(16'384)), "more than the file holds");
    EXPECT_CONTAINS(png_error(with_size(16'385)), "past the limit of 268,435,456 pixels");
    EXPECT_CONTAINS(png_error(with_size(0)), "has no pixels");
}

std::string npy_file(const std::string& dictionary, const std::string& data) {
    std::string bytes("\x93NUMPY\x01\x00", 8);
    append_number(bytes, static_cast<uint16_t>(dictionary.size()));
    return bytes + dictionary + data;
}

TEST(Npy, WritesWhatNumpyWrites) {
    const auto expect_file = [](const auto& image, const std::string& type,
                                const std::string& shape) {
        const std::string header =
            fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", type, shape);
        EXPECT_EQ(encode_npy(image), npy_file(fmt::format("{:117}\n", header), raw_bytes(image)));
    };
    expect_file(noise<Vec3>({40, 30}, 1), "<f4", "(30, 40, 3)");
    expect_file(noise<float>({40, 30}, 2), "<f4", "(30, 40)");
    expect_file(noise<int32_t>({40, 1}, 3), "<i4", "(1, 40)");
}

TEST(Npy, RaysComeBackBitForBit) {
    const Image<StoredRay> rays = noise<StoredRay>({50, 20}, 4);
    EXPECT_EQ(raw_bytes(decode_rays(encode_npy(rays), "a.npy")), raw_bytes(rays));
}

/// Shape (2,3,6), with 100 y + 10 x + k at [y, x, k].
template <class Real>
std::string counting_rays(std::endian order, bool fortran) {
    std::string data;
    for (int i = 0; i < 36; ++i) {
        const int value =
            fortran ? i % 2 * 100 + i / 2 % 3 * 10 + i / 6 : i / 18 * 100 + i / 6 % 3 * 10 + i % 6;
        append_number(data, static_cast<Real>(value), order);
    }
    return npy_file(fmt::format("{{'descr': '{}f{}', 'fortran_order': {}, 'shape': (2, 3, 6), }}",
                                order == std::endian::big ? '>' : '<', sizeof(Real),
                                fortran ? "True" : "False"),
                    data);
}

TEST(Npy, RaysComeInAnyPrecisionAndOrder) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        for (const bool fortran : {false, true}) {
            for (const std::string& bytes :
                 {counting_rays<float>(order, fortran), counting_rays<double>(order, fortran)}) {
                const Image<StoredRay> rays = decode_rays(bytes, "a.npy");
                ASSERT_EQ(rays.size, (Size{3, 2}));
                EXPECT_TRUE(rays.at(2, 0).origin == (Vec3{20, 21, 22}));
                EXPECT_TRUE(rays.at(1, 1).direction == (Vec3{113, 114, 115}));
            }
        }
    }
}

TEST(Npy, AListOfRaysIsOneRowAndFarOriginsKeepTheirDigits) {
    std::string data;
    for (int i = 0; i < 12; ++i) append_number(data, 4e6 + i / 1024.0);
    const auto rays =
        decode_rays(npy_file(R"({"shape":(2,6),"fortran_order":False,"descr":"<f8"})", data),
                    "a.npy", {4e6, 0, 0});
    ASSERT_EQ(rays.size, (Size{2, 1}));
    EXPECT_EQ(rays.at(1, 0).origin.x, 6 / 1024.0F);
    EXPECT_EQ(rays.at(1, 0).direction.x, 4e6F);
}

TEST(Npy, BadRaysAreRefusedByName) {
    const auto error = [](const std::string& type, const std::string& shape, size_t bytes) {
        const std::string header =
            fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}}}", type, shape);
        return error_of([&] { decode_rays(npy_file(header, std::string(bytes, 0)), "a.npy"); });
    };
    EXPECT_EQ(error("'<f4'", "(2, 6)", 48), "");
    EXPECT_EQ(error("'<i4'", "(2, 6)", 48),
              "a.npy: the array holds '<i4'; rays need float32 or float64");
    EXPECT_CONTAINS(error("[('a', '<f4')]", "(2, 6)", 48), "holds 'records'");
    EXPECT_CONTAINS(error("'<f4'", "(6, 2)", 48), "the shape is (6,2); rays need (H,W,6) or (N,6)");
    EXPECT_CONTAINS(error("'<f4'", "(0, 6)", 0), "no pixels");
    EXPECT_CONTAINS(error("'<f4'", "(2, 6)", 47), "truncated");
    EXPECT_CONTAINS(error("'<f4'", "(2, 6)", 96), "more data follows");
    EXPECT_CONTAINS(error("'<f4'", "(200000000, 6)", 48), "the header promises 4800000000 bytes");
    EXPECT_CONTAINS(error("'<f4'", "(4294967296, 4294967296, 6)", 48), "past the limit");
    EXPECT_CONTAINS(error("'<f4'", "(-2, 6)", 48), "no valid 'shape'");
    EXPECT_CONTAINS(error_of([] { decode_rays("PK\3\4", "a.npz"); }), ".npz archive");
}

/// Each channel's bytes, by its name.
std::map<std::string, std::string> exr_planes(const std::string& bytes, Size size) {
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    EXRVersion version;
    EXRHeader header;
    EXRImage image;
    InitEXRHeader(&header);
    InitEXRImage(&image);
    EXPECT_EQ(ParseEXRVersionFromMemory(&version, data, bytes.size()), 0);
    EXPECT_EQ(ParseEXRHeaderFromMemory(&header, &version, data, bytes.size(), nullptr), 0);
    EXPECT_EQ(LoadEXRImageFromMemory(&image, &header, data, bytes.size(), nullptr), 0);
    EXPECT_EQ((Size{image.width, image.height}), size);
    std::map<std::string, std::string> planes;
    for (int i = 0; i < image.num_channels; ++i) {
        planes[header.channels[i].name].assign(reinterpret_cast<char*>(image.images[i]),
                                               4 * size.area());
    }
    FreeEXRImage(&image);
    FreeEXRHeader(&header);
    return planes;
}

TEST(Exr, KeepsEveryBit) {
    const Size size{90, 37};
    const Image<float> depth = noise<float>(size, 1);
    EXPECT_EQ(exr_planes(encode_exr(depth), size).at("Y"), raw_bytes(depth));
    const Image<int32_t> ids = noise<int32_t>(size, 2);
    EXPECT_EQ(exr_planes(encode_exr(ids), size).at("Y"), raw_bytes(ids));

    Image<Vec3> colors(size, {0, 0.5, 0});
    for (size_t i = 0; i < size.area(); ++i) colors.pixels[i].x = depth.pixels[i];
    const auto planes = exr_planes(encode_exr(colors), size);
    EXPECT_EQ(planes.at("R"), raw_bytes(depth));
    EXPECT_EQ(planes.at("G"), raw_bytes(Image<float>(size, 0.5F)));
    EXPECT_EQ(planes.at("B"), raw_bytes(Image<float>(size, 0)));
}

}  // namespace
}  // namespace nancast::test
