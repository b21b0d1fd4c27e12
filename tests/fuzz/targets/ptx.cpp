#include "base/embedded.h"
#include "fuzz/targets/targets.h"
#include "ptx/contraction.h"

namespace nancast {

EmbeddedFiles ptx_seed_files();

namespace test {
namespace {

std::vector<std::string> ptx_seeds() {
    std::vector<std::string> seeds;
    for (const EmbeddedFile& file : ptx_seed_files()) seeds.emplace_back(file.contents);
    return seeds;
}

void fuzz_ptx(std::string_view input) {
    ptx::Module module = ptx::parse(input);
    ptx::contract(module);
    check_property(!ptx::print(module).empty(), "a module can be printed");
}

}  // namespace

std::vector<FuzzTarget> ptx_fuzz_targets() {
    return {{"ptx", fuzz_ptx, ptx_seeds}};
}

}  // namespace test
}  // namespace nancast
