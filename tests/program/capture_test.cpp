// Launches that are saved with --capture, and opened elsewhere.
#include "base/bytes.h"
#include "base/hash.h"
#include "program/debugging.h"

namespace nancast::test {
namespace {

/// On a machine with no GPU, no compiler and no other program.
Outcome open_capture(std::vector<std::string> words) {
    words.insert(words.begin(),
                 {"env", "PATH=/nowhere", "NANCAST_NVCC=/nowhere", "NANCAST_NVRTC=/nowhere",
                  "CUDA_VISIBLE_DEVICES=", nancast_program()});
    return run_program(words);
}

Report explained_capture(const std::string& file) {
    const Outcome outcome = open_capture({"explain", "--json", file});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Report::parse(outcome.out);
}

class SavedLaunch : public OnProgramDevice {
protected:
    const std::string file = scratch / "saved.nancap";
    const Path stages = source_path("tests/program/programs/stages.cu");
};
NANCAST_ON_PTX_DEVICES(SavedLaunch);

TEST_P(SavedLaunch, HasTheLaunchesOfItsChainAndReadsNoSourceFile) {
    const std::string source = scratch.write("stages.cu", read_file(stages));
    const ProgramReport live = explain({"--capture", file, source});
    scratch.write("stages.cu", std::string(100, '\n'));
    const Report opened = explained_capture(file);
    EXPECT_EQ(opened.at("program").at("saved_launches"), Report({0, 1}));
    EXPECT_EQ(opened.at("findings"), live.findings());
    EXPECT_EQ(opened.at("replay_matches_gpu"), live.json.at("replay_matches_gpu"));
    EXPECT_CONTAINS(opened.at("findings").dump(), "// the overflow");
}

TEST_P(SavedLaunch, KeepsItsPictureAndItsUnwrittenValues) {
    draw({"--capture", file, stages, "--", "cross"});
    EXPECT_EQ(explained_capture(file).at("findings").at(0).at("variable"), "h[2]");
    ASSERT_EQ(open_capture({"render", file, "-o", scratch / "again.png"}).status, 0);
    EXPECT_EQ(read_file(scratch / "again.png"), read_file(scratch / "out.png"));
    EXPECT_CONTAINS(open_capture({"explain", file, "--launch", "0"}).err, "has only launch 1");
}

std::string stored_capture(const std::string& name) {
    return source_path("tests/program/captures") / (name + ".nancap");
}

TEST(StoredCapture, OfFormatOneGivesTheBitsOfTheGpuThatMadeIt) {
    const std::pair<const char*, const char*> operations[] = {{"1-stages", "sub"},
                                                              {"1-path-tracer", "sqrt"}};
    for (const auto& [name, operation] : operations) {
        const Report report = explained_capture(stored_capture(name));
        EXPECT_EQ(report.at("device"), "gpu");
        EXPECT_EQ(report.at("replay_matches_gpu"), true);
        EXPECT_EQ(report.at("findings").at(0).at("operation"), operation);
        EXPECT_EQ(report.at("findings").at(0).at("inferred"), false);
    }
}

TEST(StoredCapture, ThatIsDamagedOrTooLargeIsRefused) {
    const ScratchFolder folder;
    const std::string whole = read_file(stored_capture("1-stages"));
    const auto with_number = [&](size_t at, auto number) {
        std::string bytes = whole.substr(0, at);
        append_number(bytes, number);
        bytes += whole.substr(bytes.size(), whole.size() - bytes.size() - 32);
        return bytes + content_hash(bytes);
    };
    std::string flipped = whole;
    flipped[whole.size() / 2] ^= 1;
    const std::pair<std::string, const char*> cases[] = {
        {"", "no capture"},
        {whole.substr(0, 20), "cut short"},
        {whole.substr(0, whole.size() - 1), "checksum"},
        {flipped, "checksum"},
        {with_number(8, uint32_t{2}), "version 2"},
        {with_number(12, uint64_t{1} << 30), "256 MiB"},
        {with_number(20, uint64_t{1} << 40), "16 GiB"},
        {with_number(20, uint64_t{1}), "less data"}};
    for (const auto& [bytes, message] : cases) {
        const Outcome outcome = open_capture({"explain", folder.write("bad.nancap", bytes)});
        EXPECT_EQ(outcome.status, 2) << message;
        EXPECT_CONTAINS(outcome.err, message);
        EXPECT_CONTAINS(outcome.err, "bad.nancap: ");
    }
}

TEST(StoredCapture, TakesNoOptionThatNeedsABuild) {
    const std::string file = stored_capture("1-stages");
    for (const std::vector<std::string>& words : {std::vector<std::string>{"compare", file},
                                                  {"explain", file, "--variant", "debug"},
                                                  {"explain", file, "--against", "debug"},
                                                  {"explain", file, "--", "4"}}) {
        const Outcome outcome = open_capture(words);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_CONTAINS(outcome.err, "a capture ");
    }
}

}  // namespace
}  // namespace nancast::test
