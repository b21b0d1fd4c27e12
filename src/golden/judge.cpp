#include "golden/judge.h"

#include <algorithm>

#include "base/text.h"
#include "image/png.h"

namespace nancast {
namespace {

std::string describe_making(const Snapshot& snapshot) {
    std::vector<std::string> parts;
    for (const char* key : {"device", "toolchain", "options"}) {
        const auto found = snapshot.made_with.find(key);
        if (found != snapshot.made_with.end() && !found->second.empty())
            parts.push_back(found->second);
    }
    return join(parts, "; ");
}

std::string options_of(const Snapshot& snapshot) {
    const auto found = snapshot.made_with.find("options");
    return found == snapshot.made_with.end() || found->second.empty() ? "none" : found->second;
}

/// The rules that hold whatever the golden shows.
void check_findings(const TestCase& test, const Snapshot& actual, TestResult& result) {
    const Counts& counts = result.counts;
    const auto forbid = [&](PixelKind kind, uint64_t count, std::string_view noun) {
        if (count == 0 || test.expect_nan) return;
        const auto index =
            std::ranges::find(actual.kinds.pixels, kind) - actual.kinds.pixels.begin();
        const int width = actual.kinds.size.width;
        result.worst = {static_cast<int>(index % width), static_cast<int>(index / width)};
        result.reasons.push_back(counted(count, noun) + ", and expect_nan is not set");
    };
    forbid(PixelKind::inf, counts.inf, "Inf pixel");
    forbid(PixelKind::nan, counts.nan, "NaN pixel");
    if (test.expect_nan && counts.nan + counts.inf == 0) {
        result.reasons.emplace_back("expect_nan is set, but no pixel is NaN or Inf");
    }
    const U32 found = flags_of(counts) & watched_failures(test);
    if ((found & flag::uninitialised) != 0) {
        result.reasons.push_back(fmt::format(
            "the kernel reads an unwritten value in {}{}", counted(counts.uninitialised, "pixel"),
            test.request.fail_on ? "" : "; fail_on = [] allows that"));
    }
    if ((found & flag::hidden) != 0) {
        result.reasons.push_back(
            fmt::format("the kernel swallows a NaN in {}", counted(counts.hidden, "pixel")));
    }
}

/// Adds to `result.changes` each way in which the golden is damaged or differs from `actual`.
/// Returns its format, or 0 if it can't be read.
int check_golden(const TestCase& test, const Snapshot& actual, const Nudger& nudger,
                 TestResult& result) {
    Snapshot golden;
    try {
        std::string bytes = read_file(result.golden_file);
        golden = decode_golden(bytes, result.golden_file);
        result.golden_png = std::move(bytes);
    } catch (const NewerGolden&) {
        throw;
    } catch (const Error& error) {
        result.changes.emplace_back(error.what());
        return 0;
    }
    result.golden_made_with = describe_making(golden);

    if (actual.made_with.contains(textures_key) && !golden.made_with.contains(textures_key))
        result.changes.emplace_back("it was made without textures");
    const Size was = golden.colors.size, now = actual.colors.size;
    if (was != now) {
        result.changes.push_back(fmt::format("the size is {}x{}, and the golden's is {}x{}",
                                             now.width, now.height, was.width, was.height));
        return golden.format;
    }
    const Difference difference = compare_snapshots(golden, actual, test.tolerance, nudger);
    result.edge_pixels = difference.of(Change::crossed_edge).count;
    result.largest_error = difference.largest_error;
    result.changes = difference.failures();
    if (result.changes.empty()) return golden.format;

    result.difference_png = encode_png(difference_image(difference, actual.colors));
    for (const Change change : {Change::new_nan, Change::new_inf, Change::healed, Change::hole,
                                Change::new_hit, Change::color, Change::crossed_edge}) {
        if (difference.of(change).count == 0) continue;
        result.worst = difference.of(change).first;
        break;
    }
    if (options_of(golden) != options_of(actual)) {
        result.changes.push_back("the golden was made with other options: " + options_of(golden));
    }
    return golden.format;
}

}  // namespace

U32 watched_failures(const TestCase& test) {
    return test.request.fail_on.value_or(flag::uninitialised) &
           (flag::hidden | flag::uninitialised);
}

void judge(const TestCase& test, const Snapshot& actual, const Nudger& nudger, bool update,
           TestResult& result) {
    result.made_with = describe_making(actual);
    check_findings(test, actual, result);

    std::error_code ignored;
    const bool has_golden = std::filesystem::exists(result.golden_file, ignored);
    const int format = has_golden ? check_golden(test, actual, nudger, result) : 0;
    if (update && result.reasons.empty()) {
        if (format == 1 && result.changes.empty()) result.changes.emplace_back("it had format 1");
        if (!has_golden) result.update = GoldenUpdate::created;
        if (!result.changes.empty()) result.update = GoldenUpdate::rewritten;
    } else {
        result.reasons.insert(result.reasons.end(), result.changes.begin(), result.changes.end());
        if (update) {
            result.reasons.emplace_back("no golden was written, since the test would still fail");
        } else if (!has_golden) {
            result.reasons.push_back(fmt::format(
                "there is no golden {}; if the actual image is right, run with --update",
                result.golden_file));
        }
        if (format == 1) {
            result.notes.emplace_back(
                "note: a golden of format 1 sees no value outside 0 to 1 and no depth, and excuses "
                "more at edges; --update would strengthen it");
        }
    }

    if (!result.reasons.empty()) result.verdict = Verdict::failed;
    if (result.verdict == Verdict::failed || result.update != GoldenUpdate::none) {
        result.actual_png = encode_golden(actual);
    } else {
        result.golden_png.clear();
    }
}

}  // namespace nancast
