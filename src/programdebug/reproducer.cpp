#include "programdebug/reproducer.h"

#include "base/activity.h"
#include "base/demangle.h"
#include "base/error.h"
#include "base/text.h"
#include "diagnose/flatten.h"
#include "programdebug/reproducer/trial.h"
#include "programdebug/reproducer/users_code.h"

namespace nancast::program {
namespace {

/// A constant NaN is stored as an integer, but the finding that ends there knows its type.
Number as_found(Number value, uint64_t address, const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) {
        if (finding.chain.empty() || finding.chain.back().address != address ||
            ptx::is_real(value.type))
            continue;
        Number real =
            Number::of(value.bits, size_of(value.type) == 8 ? ptx::Type::f64 : ptx::Type::f32);
        if (!std::isfinite(real.value())) return real;
    }
    return value;
}

/// The NaNs and Infs, or else the first few, reals first. What may be an address is left out.
std::vector<StoredValue> stores_to_show(const Replay& replay, const Capture& capture,
                                        const std::vector<Finding>& findings) {
    constexpr size_t most_shown = 8;
    std::vector<StoredValue> stores;
    for (StoredValue stored : distinct_stores(replay)) {
        const CapturedMemory& memory = capture.memory[stored.buffer];
        stored.value = as_found(stored.value, memory.address + stored.offset, findings);
        const bool may_be_address =
            size_of(stored.value.type) >= 8 && !ptx::is_real(stored.value.type);
        if (!may_be_address && !memory.is_heap) stores.push_back(stored);
    }
    const auto is_finite = [](const StoredValue& stored) {
        return std::isfinite(stored.value.value());
    };
    if (!std::ranges::all_of(stores, is_finite)) std::erase_if(stores, is_finite);
    stores.resize(std::min(stores.size(), most_shown));
    return stores;
}

Expectation expectation_of(const std::shared_ptr<CaptureSubject>& subject, uint32_t thread,
                           std::vector<Finding> findings, std::vector<std::string>& notes) {
    // One that it only passes on was made in another launch.
    std::erase_if(findings, [&](const Finding& finding) {
        return !finding.thread || finding.thread->launch != subject->capture->launch;
    });
    Expectation expected{std::move(findings), {}};
    expected.is_endless =
        std::ranges::count(expected.findings, Cause::endless_loop, &Finding::cause) > 0;
    LaunchCheck check(subject, {thread}, 0);
    if (!check.obstacle.empty()) fail("--repro: the launch can't be replayed: {}", check.obstacle);
    // A GPU may let an access pass that stops the emulator.
    expected.stops = check.has_stopped() && subject->capture->end != Capture::End::finished;
    if (check.has_stopped()) return expected;
    const Replay& replay = check.replayer()->own(thread);
    expected.stores = stores_to_show(replay, *subject->capture, expected.findings);
    if (!replay.is_faithful) {
        notes.emplace_back(
            "The reproducer expects what its block stores when it runs alone. In the program, "
            "other blocks or the clock made that differ.");
    }
    return expected;
}

std::string nvcc_command(const Program& program, const std::string& file_name) {
    std::string command = "nvcc -arch=" + program.arch;
    const std::vector<std::string> defaults = compiler_flags({});
    for (const std::string& flag : compiler_flags(program.variant)) {
        const bool is_implied =
            !program.variant.fast_intrinsics && std::ranges::count(defaults, flag) > 0;
        if (!is_implied && !flag.starts_with("-std")) command += " " + flag;
    }
    for (const std::string& flag : flags_without_paths(program.sources))
        command += " " + shell_quote(flag);
    const std::string stem = "./" + Path(file_name).stem().string();
    return fmt::format("{0} {1} -o {2} && {2}", command,
                       shell_quote(file_name.starts_with('-') ? "./" + file_name : file_name),
                       shell_quote(stem));
}

std::string heading_of(const CaptureSubject& subject, const Thread& thread,
                       const Expectation& expected, const std::string& file_name) {
    std::string text =
        comment_line(nvcc_command(subject.run.program, file_name)) +
        comment_line("With no GPU, `nancast explain` runs this file.") + "//\n" +
        comment_line(fmt::format("Thread {} of {}, cut out by nancast.", thread_position(thread),
                                 plain_function_name(subject.capture->kernel)));
    for (const Finding& finding : expected.findings) {
        text += comment_line(headline(finding));
        if (!finding.where.text.empty())
            text += comment_line(fmt::format("    {}", trim(finding.where.text)));
        for (const Link& link : finding.chain) {
            if (!link.result || link.operation != finding.operation ||
                link.operands != finding.operands)
                continue;
            text += comment_line(fmt::format("    {}  [{}]", formula(link), hexes(link.operands)));
            break;
        }
    }
    for (const auto& [buffer, offset, value] : expected.stores) {
        text += comment_line(fmt::format(
            "It stores {} = {}  [{}]",
            subject.value_name(buffer, subject.name_of(subject.capture->memory[buffer]), offset),
            value.decimal(), value.hex()));
    }
    return text;
}

}  // namespace

BlockReproducer reproduce_block(DebuggedProgram& debugged, const Thread& thread,
                                const std::string& file_name) {
    const Activity activity("writing the reproducer, and trying it");
    const std::shared_ptr<CaptureSubject> subject = debugged.subject(thread.launch);
    const auto number =
        static_cast<uint32_t>(subject->element_of(subject->scope(), {0, thread.id}));
    std::vector<std::string> notes;
    const Expectation expected = expectation_of(
        subject, number, debugged.explain_thread(thread.launch, thread.id).findings, notes);
    const Harness harness(*subject, Footprint(*subject, number), expected.stores, expected.stops);

    const auto body_with = [&](bool prunes) {
        return fmt::format(
            "{}#pragma nv_diag_suppress 177, 550  // What only the host used is unused now.\n{}\n"
            "// ---- The launch, as it was captured ----\n\n{}",
            harness_includes, users_code(*subject, thread.id.block, harness, prunes), harness.text);
    };
    std::string body = body_with(true);
    auto trial = std::make_unique<Trial>(subject->run.program, body);
    if (!trial->error.empty()) {
        std::string whole = body_with(false);
        auto second = std::make_unique<Trial>(subject->run.program, whole);
        if (second->error.empty()) {
            notes.push_back(
                fmt::format("The reproducer keeps the host's code, since without it nvcc says: {}",
                            trial->error));
            body = std::move(whole);
            trial = std::move(second);
        }
    }

    if (!trial->warning.empty())
        notes.push_back("The reproducer compiles with a " + trial->warning);
    if (!trial->error.empty()) {
        notes.push_back("The reproducer does not compile: " + trial->error);
    } else if (expected.is_endless) {
        notes.emplace_back("The reproducer was not run, since its kernel is not expected to end.");
    } else if (const std::string why = trial->shortfall(thread.id, expected); !why.empty()) {
        notes.push_back("The reproducer does not do what the launch did: " + why);
        notes.emplace_back(
            "The usual reasons are a function pointer that the program stored, a value from "
            "another block of the launch, or -rdc files that round otherwise as one.");
    }
    std::string source = heading_of(*subject, thread, expected, file_name);
    for (const std::string& note : notes) source += comment_line(note);
    return {source + "\n" + body, notes};
}

}  // namespace nancast::program
