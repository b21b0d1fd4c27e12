#include "fuzz/targets/targets.h"
#include "golden/suite.h"

namespace nancast::test {
namespace {

void fuzz_suite(std::string_view input) {
    for (const TestCase& test : parse_suite(input, "no-such-folder/suite.toml").cases) {
        check_property(!test.name.empty(), "every test has a name");
    }
}

std::vector<std::string> suite_seeds() {
    return {R"(format = 1
[defaults]
size = "64x48"
tolerance = 2
[[test]]
name = "one"
mesh = "a.ply"
eye = [1, 2, 3.5]
target = "0,0,0"
fov = 40
kernel = "a.cu"
define = ["A=1"]
param = ["0=1.5"]
variants = ["default", "strict,ftz=on"]
fail_on = "nan,inf"
[[test]]
name = "two"
show = "depth"
ao = 2
timeout = 1.5
expect_nan = true
)"};
}

}  // namespace

std::vector<FuzzTarget> suite_fuzz_targets() {
    return {{"suite", fuzz_suite, suite_seeds}};
}

}  // namespace nancast::test
