#include "base/embedded.h"
#include "base/error.h"
#include "fuzz/targets/targets.h"
#include "ptx/contraction.h"
#include "ptx/debug/debug_info.h"

namespace nancast {

EmbeddedFiles ptx_seed_files();

namespace test {
namespace {

std::vector<std::string> ptx_seeds() {
    std::vector<std::string> seeds;
    for (const EmbeddedFile& file : ptx_seed_files()) seeds.emplace_back(file.contents);
    return seeds;
}

void name_every_variable(ptx::Module& module) {
    const ptx::DebugInfo info(module);
    for (const ptx::Function& function : module.functions) {
        for (const ptx::Variable& variable : function.variables) {
            for (const ptx::Declaration& declaration : info.declarations_in(variable.name)) {
                for (const int64_t offset : {-4, 0, 13, 1000}) info.part_name(declaration, offset);
            }
        }
    }
}

void fuzz_ptx(std::string_view input) {
    ptx::Module module = ptx::parse(input);
    name_every_variable(module);
    ptx::contract(module);
    check_property(!ptx::print(module).empty(), "a module can be printed");
}

const ptx::Module& debug_seed_module() {
    static const ptx::Module module = ptx::parse(embedded_contents(ptx_seed_files(), "debug.ptx"));
    return module;
}

/// The input takes the place of the debug sections' bytes, one section after another.
void fuzz_dwarf(std::string_view input) {
    ptx::Module module = debug_seed_module();
    for (ptx::Section& section : module.sections) {
        const std::string_view part = input.substr(0, section.bytes.size());
        section.bytes.assign(part.begin(), part.end());
        input.remove_prefix(part.size());
    }
    name_every_variable(module);
    // The reader never fails: it keeps what came before the damage.
    if (ptx::dwarf::read_entries(module).empty()) fail("no debug information");
}

std::vector<std::string> dwarf_seeds() {
    std::string bytes;
    for (const ptx::Section& section : debug_seed_module().sections) {
        bytes.append(section.bytes.begin(), section.bytes.end());
    }
    return {bytes};
}

}  // namespace

std::vector<FuzzTarget> ptx_fuzz_targets() {
    return {{"ptx", fuzz_ptx, ptx_seeds}, {"dwarf", fuzz_dwarf, dwarf_seeds}};
}

}  // namespace test
}  // namespace nancast
