// Textures and surfaces, by the rules of CUDA's guide. conformance_test holds them to a GPU's bits.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "assembling.h"
#include "ptx/observer.h"
#include "ptx/shadow/history.h"
#include "watched_kernel.h"

namespace nancast::test {
namespace {

using AddressMode = ptx::Texture::AddressMode;

/// One thread, with a texture of 3 by 2 floats in rows of 16 bytes. %rd1 holds its handle.
struct TexturedLaunch : SmallLaunch {
    explicit TexturedLaunch(const std::string& body)
        : SmallLaunch(small_kernel("mov.u64 %rd1, 5;\n.loc 1 3 1\n" + body + "st.f32 [%rd0], %f1;"),
                      1) {
        launch.buffers.push_back({texels.data(), sizeof texels, true, "the texels", 4096});
        launch.textures = {{.handle = 5, .address = 4096, .pitch = 16, .width = 3, .height = 2}};
    }

    ptx::Texture& texture() { return launch.textures[0]; }

    float result() {
        EXPECT_EQ(run().value_or(ptx::Stop()).message, "");
        return std::bit_cast<float>(words[0]);
    }

    std::array<float, 8> texels{0, 256, 512, -1, 1024, 2048, 4096, -1};
};

std::string fetch_at(const std::string& place) {
    return "tex.2d.v4.f32.f32 {%f1, %f2, %f3, %f4}, [%rd1, {" + place + "}];";
}

TEST(Textures, FilterWithAnEightBitFraction) {
    TexturedLaunch small(fetch_at("1.2, 0.5"));
    EXPECT_EQ(small.result(), 256);
    small.texture().linear_filter = true;
    EXPECT_EQ(small.result(), 179) << "0.7 is 179.2 in 256ths";

    TexturedLaunch middle(fetch_at("2.0, 1.0"));
    middle.texture().linear_filter = true;
    EXPECT_EQ(middle.result(), (256 + 512 + 2048 + 4096) / 4);
}

TEST(Textures, FollowEachAddressMode) {
    TexturedLaunch small(fetch_at("1.9, 0.75"));
    small.texture().normalised_coordinates = true;
    small.texture().border_colour[0] = 7;
    for (const auto& [mode, expected] : {std::pair{AddressMode::wrap, 4096},
                                         {AddressMode::clamp, 4096},
                                         {AddressMode::mirror, 1024},
                                         {AddressMode::border, 7}}) {
        small.texture().address_modes[0] = mode;
        EXPECT_EQ(small.result(), expected);
    }
}

TEST(Textures, StopAtAnUnknownHandleOrFreedTexels) {
    TexturedLaunch small(fetch_at("0.0, 1.0"));
    small.texture().pitch = 32;
    EXPECT_CONTAINS(small.run().value_or(ptx::Stop()).message, "at byte 32 of the texels");
    small.texture().handle = 6;
    EXPECT_EQ(small.run().value_or(ptx::Stop()).message, "0x5 is no texture or surface object");
    small.texture().channels = 3;
    EXPECT_CONTAINS(error_of([&] { small.run(); }), "a format that CUDA lacks");
}

TEST(Surfaces, WriteAndReadByByteWithinTheirBounds) {
    TexturedLaunch small(R"(
        sust.b.2d.b32.trap [%rd1, {4, 1}], {0x40400000}; sust.b.2d.b32.zero [%rd1, {12, 0}], {0};
        suq.width.b32 %r1, [%rd1]; sust.b.2d.b32.clamp [%rd1, {400, -9}], {%r1};
        suld.b.2d.b32.trap {%f1}, [%rd1, {4, 1}];)");
    EXPECT_EQ(small.result(), 3);
    EXPECT_EQ(small.texels,
              (std::array<float, 8>{0, 256, std::bit_cast<float>(3), -1, 1024, 3, 4096, -1}));

    TexturedLaunch past("sust.b.2d.b32.trap [%rd1, {12, 1}], {%r1};");
    EXPECT_EQ(
        past.run().value_or(ptx::Stop()).message,
        "a 4-byte write is out of bounds, at byte 12 of row 1 of a surface (2 rows of 12 bytes)");
}

TEST(Textures, AReplayTakesANanTexelAsAnInput) {
    TexturedLaunch small(fetch_at("1.0, 1.0") + "add.f32 %f1, %f1, %f4;");
    small.texture().linear_filter = true;
    small.texels[5] = NAN;
    ptx::Module module = small.program.module();
    const ptx::Contexts contexts(module, {[](auto) { return ptx::FileKind::user; }});
    const ptx::History history = ptx::record_history(
        module, contexts, {}, std::array{0U}, {}, [&](ptx::BlockObserver& observer) {
            return small.program.trace(small.launch, {}, observer);
        });
    ASSERT_FALSE(history.stop);
    EXPECT_TRUE(history.unwritten_uses.empty());
    const ptx::Event& sum = history.events[history.events[history.outputs.at(0)].sources[0]];
    const ptx::Event& texel = history.events[sum.sources[0]];
    EXPECT_TRUE(texel.kind == ptx::Event::Kind::input && texel.holds_nan);
    EXPECT_EQ(texel.memory.address, 4096U + 20);
}

TEST(Textures, TheWatchTakesTheirResultsAsWritten) {
    for (const auto pass : {ptx::watch_nans, ptx::watch_origins, ptx::watch_unwritten}) {
        const WatchedKernel watched(pass, "mov.u64 %rd1, 5;" + fetch_at("%f0, %f0") + R"(
            suld.b.1d.b32.zero {%f5}, [%rd1, {%r0}]; sust.b.1d.b32.zero [%rd1, {%r0}], {%f2};
            add.f32 %f9, %f4, %f5;)");
        const std::string printed = ptx::print(watched.module);
        EXPECT_CONTAINS(printed, fetch_at("%f0, %f0"));
        EXPECT_EQ(printed.find(std::to_string(0xa5a5a5a5)), std::string::npos)
            << "no register is poisoned";
        if (pass == ptx::watch_nans && has_ptxas()) expect_assembles(watched.module);
    }
}

}  // namespace
}  // namespace nancast::test
