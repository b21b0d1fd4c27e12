#include "programdebug/reproducer/trial.h"

#include "base/error.h"
#include "base/text.h"
#include "compile/identifiers.h"
#include "programdebug/debugged_program.h"
#include "programdebug/reproducer/users_code.h"

namespace nancast::program {
namespace {

/// The first line of a compiler's log that has one of the words, from that word on; else its last.
std::string first_line_with(std::string_view log, std::initializer_list<std::string_view> words) {
    for (const std::string_view line : split(log, '\n')) {
        for (const std::string_view word : words) {
            if (const size_t at = line.find(word); at != line.npos)
                return std::string(line.substr(at));
        }
    }
    return std::string(split(trim(log), '\n').back());
}

bool has_again(const std::vector<Finding>& found, const Finding& finding) {
    // What an earlier launch made is only an input to the reproducer.
    if (std::ranges::any_of(finding.chain,
                            [](const Link& link) { return link.earlier.has_value(); }))
        return !found.empty();
    return std::ranges::any_of(found, [&](const Finding& other) {
        return other.cause == finding.cause && other.operation == finding.operation &&
               decimals(other.operands) == decimals(finding.operands);
    });
}

}  // namespace

Trial::Trial(Program original, const std::string& source) : program_(std::move(original)) {
    constexpr double patience = 120;
    program_.sources = {
        {folder_.path() / "reproducer.cu"}, {}, {}, flags_without_paths(program_.sources)};
    program_.arguments.clear();
    program_.only.clear();
    program_.checks_all = false;
    program_.timeout = program_.timeout.value_or(patience);
    write_file(program_.sources.files[0], source);
    try {
        warning = first_line_with(
            build_program(program_.sources, program_.variant, program_.arch).notes, {"warning"});
    } catch (const Error& failure) {
        error = first_line_with(failure.what(), {"error", "undefined", "Unresolved", "fatal"});
    }
}

std::string Trial::shortfall(const ptx::ThreadId& thread, const Expectation& expected) const {
    constexpr size_t most_quoted = 400;
    const Path output = folder_.path() / "output";
    try {
        DebuggedProgram trial(program_, {ChildStreams::none, output}, std::nullopt);
        if (!trial.run().end.succeeded()) {
            return fmt::format(
                "it {} and printed: {}", end_text(trial.run()),
                replace_all(trim(read_file(output)).substr(0, most_quoted), "\n", "; "));
        }
        const std::vector<Finding> found =
            trial.explain_thread(trial.run().journal.launches - 1, thread).findings;
        for (const Finding& finding : expected.findings) {
            if (!has_again(found, finding))
                return "its thread does not have this finding: " + finding.summary;
        }
        return "";
    } catch (const Error& failure) {
        return std::string(split(failure.what(), '\n')[0]);
    }
}

}  // namespace nancast::program
