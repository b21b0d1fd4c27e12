#include <cstring>

#include "answers.h"
#include "on_gpu.h"
#include "ptx/emulator.h"
#include "texture_cases.h"

namespace nancast::test {
namespace {

std::vector<uint32_t> sample_in_emulator(const TextureCase& sampled) {
    const std::vector<std::byte> texels = sampled.texels();
    const std::vector<uint32_t> coordinates = sampled.coordinates();
    std::vector<uint32_t> results(coordinates.size());
    ptx::Launch launch;
    launch.kernel = "probe";
    launch.grid.x = texture_samples / 128;
    launch.block.x = 128;
    launch.buffers = {{texels.data(), texels.size(), false, "the texels"},
                      {coordinates.data(), 4 * coordinates.size(), false, "the coordinates"},
                      {results.data(), 4 * results.size(), true, "the results"}};
    ptx::Texture& texture = launch.textures.emplace_back(sampled.texture);
    texture.handle = 1;
    texture.address = launch.buffers[0].device_address();
    launch.arguments = {&texture.handle, &launch.buffers[1].data, &launch.buffers[2].data};
    EXPECT_EQ(ptx::Program(ptx::parse(sampled.ptx())).run(launch).value_or(ptx::Stop()).message,
              "");
    return results;
}

Answers texture_answers(std::vector<uint32_t> (*sample)(const TextureCase&)) {
    Answers answers;
    for (const TextureCase& sampled : texture_cases()) {
        const std::vector<uint32_t> words = sample(sampled);
        std::vector<uint64_t> pairs(words.size() / 2);
        std::memcpy(pairs.data(), words.data(), 4 * words.size());
        answers[sampled.name] = digest(pairs);
    }
    return answers;
}

void expect_emulated(Answers wanted) {
    const Answers emulated = texture_answers(sample_in_emulator);
    EXPECT_EQ(emulated.size(), wanted.size());
    for (const auto& [name, answer] : emulated) EXPECT_EQ(answer, wanted[name]) << name;
}

TEST(TextureUnit, GivesTheRecordedBits) {
    expect_emulated(recorded_answers("textures.txt"));
}

TEST_F(AgainstGpu, Textures) {
    const Answers real = texture_answers(sample_on_gpu);
    expect_emulated(real);
    record_answers("textures.txt", real);
}

}  // namespace
}  // namespace nancast::test
