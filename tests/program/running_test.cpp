// A program under nancast: its streams, nancast's status, and every way in which it can end.
#include <csignal>
#include <cstdio>

#include "cuda/card.h"
#include "program/build.h"
#include "program/debugging.h"

namespace nancast::test {
namespace {

class ProgramRunning : public OnProgramDevice {
protected:
    /// What a file of cases/ prints with no monitor. With no GPU it still needs the stand-in.
    static std::string plain_output(const std::string& file, const std::string& argument) {
        const bool on_gpu = GetParam() == DeviceKind::gpu;
        const Path executable =
            program::build_program({{program_case(file)}}, {}, on_gpu ? cuda::card().arch : "sm_90")
                .executable;
        const std::string preload = on_gpu ? "" : program::preloaded_library("runtime").string();
        return run_program({"env", "LD_PRELOAD=" + preload, executable, argument}).out;
    }

    /// Runs nancast as "$@" of a shell script.
    static Outcome in_shell(const std::string& script, Words words) {
        words.insert(words.begin(), {"sh", "-c", script, "sh"});
        return run_program(words);
    }

    static int status_with(const std::string& kinds, Words words) {
        words.insert(words.begin(), {"--fail-on", kinds});
        return run_program(command("explain", words)).status;
    }

    /// Explains a case that starts a daemon, and expects no process and no file to be left. The
    /// case's second argument is nancast's process.
    ProgramReport explain_untidy(const std::string& name, Words options = {}) const {
        options.emplace_back("--json");
        Words words = command("explain", assorted(name, options));
        words.insert(words.begin(), {"env", "TMPDIR=" + scratch.path().string()});
        const Outcome outcome = in_shell("exec \"$@\" $$", words);
        EXPECT_TRUE(is_empty(scratch.path()));
        std::array<int, 2> processes{};
        const std::string told = outcome.err.substr(outcome.err.find("processes "));
        EXPECT_EQ(std::sscanf(told.c_str(), "processes %d %d", processes.data(), &processes[1]), 2);
        for (const int process : processes) EXPECT_NE(kill(process, 0), 0) << process;
        return report_of(outcome);
    }

    static void expect_end(const ProgramReport& report, int status, const char* end) {
        EXPECT_EQ(report.status, status) << report.err;
        EXPECT_EQ(report.json.at("program").at("end"), end);
        expect_assorted(report.only_finding(), "invalid-operation", "// the root");
    }
};
NANCAST_ON_PTX_DEVICES(ProgramRunning);

TEST_P(ProgramRunning, ItsOutputIsThatOfAPlainRun) {
    const std::pair<const char*, const char*> runs[] = {{"all.cu", "sticky-frames"},
                                                        {"all.cu", "half-density"},
                                                        {"assorted.cu", "sum-of-nan"},
                                                        {"assorted.cu", "virtual"},
                                                        {"assorted.cu", "echo"}};
    for (const auto& [file, argument] : runs) {
        const std::string plain = plain_output(file, argument);
        const std::string out =
            run_program(command("explain", {program_case(file), "--", argument})).out;
        EXPECT_NE(plain, "");
        // The report follows, and starts with the device.
        EXPECT_EQ(out.substr(0, out.find(device_word() + ", default: ")), plain);
    }
}

TEST_P(ProgramRunning, ItHasItsOwnArgumentsAndStreams) {
    const std::string script = "printf 'one\\ntwo\\n' | \"$@\" --json 'a b' '' --";
    const std::string output = "[--json][a b][][--]one\ntwo\nthe device says 42\n";
    const Outcome text = in_shell(script, command("explain", assorted("echo")));
    EXPECT_EQ(text.out.substr(0, output.size()), output);
    EXPECT_CONTAINS(text.err, "a complaint\n");
    EXPECT_LACKS(text.err, "the device says");

    const ProgramReport json =
        report_of(in_shell(script, command("explain", assorted("echo", {"--json"}))));
    EXPECT_EQ(json.json.at("program").at("launches"), 1);
    EXPECT_CONTAINS(json.err, output);
}

TEST_P(ProgramRunning, FailOnTakesListedKindsAndAFailedProgram) {
    EXPECT_EQ(status_with("nan", assorted("root")), 1);
    EXPECT_EQ(status_with("race", assorted("root")), 0);
    EXPECT_EQ(status_with("race", {program_case("all.cu"), "--", "tile-race"}), 1);
    EXPECT_EQ(status_with("nan,inf,race", assorted("inverse")), 0);
    EXPECT_EQ(status_with("nan", assorted("fail")), 1);
    EXPECT_EQ(explain(assorted("fail")).json.at("program").at("exit_status"), 7);
}

TEST_P(ProgramRunning, OnlyLeavesOtherKernelsUncheckedAndSaysSo) {
    EXPECT_EQ(explain(assorted("two-faults")).findings().size(), 2);
    const ProgramReport report = explain(assorted("two-faults", {"--only", "log*"}));
    expect_assorted(report.only_finding(), "invalid-operation", "// the logarithm");
    const Report& unchecked = report.json.at("program").at("unchecked");
    ASSERT_EQ(unchecked.size(), 1);
    EXPECT_EQ(unchecked[0].at("kernel"), "root");

    const Outcome none = run_program(command("explain", assorted("root", {"--only", "other"})));
    EXPECT_EQ(none.status, 2);
    EXPECT_CONTAINS(none.err, "root, 1 launch: --only leaves it out");
}

TEST_P(ProgramRunning, LaunchesFromFourThreadsAreAllChecked) {
    const ProgramReport report = explain(assorted("threads"));
    expect_end(report, 0, "exited");
    EXPECT_EQ(report.json.at("program").at("launches"), 20);
    EXPECT_EQ(report.json.at("program").at("unchecked"), Report::array());
    EXPECT_EQ(report.only_finding().at("threads"), 3);
}

TEST_P(ProgramRunning, ACrashKeepsWhatWasFound) {
    const ProgramReport report = explain_untidy("crash");
    expect_end(report, 0, "killed");
    EXPECT_EQ(report.json.at("program").at("exit_status"), 128 + SIGSEGV);
}

TEST_P(ProgramRunning, AHangEndsAtTheTimeout) {
    // The launch must come first, and a GPU's driver may take seconds to start.
    const char* const seconds = GetParam() == DeviceKind::gpu ? "15" : "3";
    expect_end(explain_untidy("hang", {"--timeout", seconds}), 0, "timed-out");
}

TEST_P(ProgramRunning, CtrlCReportsWhatWasFound) {
    expect_end(explain_untidy("interrupt"), 128 + SIGINT, "interrupted");
}

TEST_P(ProgramRunning, AForkDisturbsNothing) {
    const ProgramReport report = explain_untidy("fork");
    expect_end(report, 0, "exited");
    EXPECT_EQ(report.json.at("program").at("launches"), 2);
    EXPECT_EQ(report.only_finding().at("launch"), 1);
}

TEST_P(ProgramRunning, NoLaunchIsAnErrorAndNeverNoFindings) {
    const ProgramReport report = explain_untidy("idle");
    EXPECT_EQ(report.status, 2);
    EXPECT_EQ(report.out, "");
    EXPECT_CONTAINS(report.err, "the program exited with status 0, and launched no kernel");
}

}  // namespace
}  // namespace nancast::test
