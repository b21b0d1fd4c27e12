#include "program/examples.h"

#include <algorithm>
#include <vector>

#include "compile/example_files.h"

namespace nancast::program {
namespace {

struct Lesson {
    std::string_view name;
    std::string_view summary;
    std::string_view twin_summary{};
};

constexpr Lesson lessons[] = {
    {"path-tracer", "Frosted glass tilts a few rays past the critical angle, where a root is NaN",
     "Past the critical angle, all light is reflected"},
    {"cross-program", "A cross product never writes z: NaN when optimised, and none under -G",
     "The cross product writes all three elements"},
    {"unwritten-assert", "An unwritten array passes one isnan assertion, and fails the next",
     "The array starts as zeros"},
    {"cell-program", "A cell's index in Z-order and raster order: no fault, and no switch matters"},
    {"constant-program",
     "No fault; with the argument `unset`, the kernel reads constants as zeros"},
    {"scan-program", "CUB's scan is sound; with the argument `nan`, the host copies a NaN in"},
};

}  // namespace

std::span<const ProgramExample> program_examples() {
    static const std::vector<ProgramExample> all = [] {
        std::vector<ProgramExample> list;
        for (const Lesson& lesson : lessons) {
            const std::string name(lesson.name), stem = "programs/" + name;
            const std::string_view fix = example_changes(stem);
            list.push_back({name, std::string(lesson.summary), false,
                            example_text(stem, ".cu", false).value(), fix});
            if (fix.empty()) continue;
            list.push_back({name + std::string(twin_suffix), std::string(lesson.twin_summary), true,
                            example_text(stem, ".cu", true).value(), fix});
        }
        return list;
    }();
    return all;
}

const ProgramExample* find_program_example(std::string_view name) {
    const auto found = std::ranges::find(program_examples(), name, &ProgramExample::name);
    return found == program_examples().end() ? nullptr : &*found;
}

}  // namespace nancast::program
