#include <nlohmann/json.hpp>

#include "compile/nvcc.h"
#include "support/devices.h"
#include "support/files.h"
#include "support/process.h"

namespace nancast::test {
namespace {

class BlockReproduction : public OnDevice {
protected:
    void SetUp() override {
        if (find_nvccs().empty()) GTEST_SKIP() << "there is no nvcc";
        OnDevice::SetUp();
    }

    static Outcome explain(std::vector<std::string> words) {
        words.insert(words.begin(), {"explain", "--device", device_word()});
        return run_nancast(words);
    }

    const ScratchFolder folder;
    const std::string file = folder / "bug.cu";
};

TEST_P(BlockReproduction, HoldsOnlyWhatTheBlockNeedsAndMakesTheSameNan) {
    const Outcome made = explain({source_path("tests/program/programs/shapes/main.cu"), "--variant",
                                  "default,ftz=on", "--repro", file, "--json"});
    ASSERT_EQ(made.status, 0) << made.err;
    EXPECT_LACKS(made.err, "The reproducer");
    const std::string text = read_file(file);
    EXPECT_CONTAINS(text.substr(0, text.find('\n')), " --ftz=true bug.cu -o ./bug");
    EXPECT_CONTAINS(text, "// This comment belongs to square.\nBOTH inline float square");
    for (const char* gone : {"cube", "host_only", "UNUSED_MACRO", "shapes.h\""})
        EXPECT_LACKS(text, gone);
    // The block's own 32 samples, of 4,096.
    EXPECT_CONTAINS(text, " + 4864, 128, Words{");

    const Outcome again = explain({file, "--variant", "default,ftz=on", "--json"});
    EXPECT_LACKS(again.err, "warning");
    EXPECT_CONTAINS(again.err,
                    "heights[1234] = nan [0x7fffffff], expected nan [0x7fffffff]\nAs captured.");
    const nlohmann::json ours = nlohmann::json::parse(made.out)["findings"],
                         theirs = nlohmann::json::parse(again.out)["findings"];
    ASSERT_EQ(theirs.size(), 1);
    EXPECT_EQ(theirs[0]["operation"], "sqrt");
    for (const char* key : {"operands", "block", "thread"})
        EXPECT_EQ(theirs[0].at(key), ours[0].at(key)) << key;
}

TEST_P(BlockReproduction, SaysWhenTheFileFallsShort) {
    // The kernel takes its own buffer's address for a number, and no other run has that address.
    const std::string program = folder.write("address.cu", R"(
        __global__ void locate(unsigned* out) { *out = unsigned(size_t(out) >> 12); }
        int main() {
            unsigned* out;
            cudaMalloc(&out, 1 << 26);
            cudaMalloc(&out, 4);
            locate<<<1, 1>>>(out);
            return cudaDeviceSynchronize();
        })");
    const Outcome unchosen = explain({program, "--repro", file});
    EXPECT_EQ(unchosen.status, 2);
    EXPECT_CONTAINS(unchosen.err, "no thread has a finding");
    EXPECT_FALSE(exists(Path(file)));

    const Outcome chosen = explain({program, "--repro", file, "--thread", "0"});
    EXPECT_CONTAINS(chosen.err, "The reproducer does not do what the launch did");
    EXPECT_CONTAINS(read_file(file), "// The reproducer does not do what the launch did");
}

NANCAST_ON_PTX_DEVICES(BlockReproduction);

}  // namespace
}  // namespace nancast::test
