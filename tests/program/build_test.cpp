#include "program/build.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "base/demangle.h"
#include "base/error.h"
#include "base/text.h"
#include "compile/nvcc.h"
#include "program/examples.h"
#include "program/flags.h"
#include "support/files.h"
#include "support/process.h"

namespace nancast::test {
namespace {

using program::build_program;
using program::compile_units;
using program::Sources;

/// Works in a fresh folder with a fresh cache.
class ProgramBuild : public testing::Test {
protected:
    void SetUp() override {
        if (find_nvccs().empty()) GTEST_SKIP() << "there is no nvcc";
        std::filesystem::current_path(folder.path());
        set_variable("NANCAST_CACHE_DIR", folder / "cache");
    }

    void TearDown() override {
        std::filesystem::current_path(first_folder_);
        for (const auto& [name, value] : old_variables_)
            value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    }

    void set_variable(const std::string& name, const std::string& value) {
        const char* old = std::getenv(name.c_str());
        old_variables_.emplace(name,
                               old == nullptr ? std::nullopt : std::optional<std::string>(old));
        setenv(name.c_str(), value.c_str(), 1);
    }

    /// An entry that is made again gets a new file.
    std::set<ino_t> cache_files() const {
        std::set<ino_t> files;
        for (const auto& entry : std::filesystem::directory_iterator(folder / "cache")) {
            struct stat status {};
            stat(entry.path().c_str(), &status);
            files.insert(status.st_ino);
        }
        return files;
    }

    static std::string output_of(const Sources& sources) {
        return run_program({build_program(sources, {}, "sm_90").executable}).out;
    }

    const ScratchFolder folder;

private:
    const Path first_folder_ = std::filesystem::current_path();
    std::map<std::string, std::optional<std::string>> old_variables_;
};

std::set<std::string> symbol_names(const Code& code) {
    std::set<std::string> names;
    for (const ptx::Function& function : code.module()->functions) {
        if (function.name.find("hidden") != std::string::npos) names.insert(function.name);
    }
    for (const ptx::Variable& variable : code.module()->variables) {
        if (variable.name.find("hidden") != std::string::npos) names.insert(variable.name);
    }
    return names;
}

/// The instructions alone, without the line table.
std::string without_lines(std::string_view ptx) {
    std::string kept;
    for (const std::string_view line : split(ptx.substr(0, ptx.find("\t.file")), '\n')) {
        if (!trim(line).empty() && !trim(line).starts_with(".loc\t"))
            kept += std::string(line) + '\n';
    }
    return kept;
}

TEST_F(ProgramBuild, MakesOneProgramOfSeveralFilesAndNamesThemAsTheUserDid) {
    folder.write("my headers/root.h",
                 "__device__ inline float root(float x) { return sqrtf(x); }\n");
    folder.write("src/kernels.cu", R"(#include "root.h"
namespace { __device__ float hidden_scale; }
namespace { __global__ void hidden_kernel(float* p) {
    float unset;
    p[0] = root(p[1]) * hidden_scale; p[2] = unset; } }
static void (*volatile keep)(float*) = hidden_kernel;
)");
    folder.write("main.c", R"(#include <stdio.h>
int main(void) { printf("%s %d %d", __FILE__, PAIR); }
)");
    const Sources sources{
        {"main.c", "./src/kernels.cu"}, {"my headers"}, {"PAIR=1,2"}, {"-rdc=true"}};
    const program::BuiltProgram built = build_program(sources, {}, "sm_90");
    EXPECT_EQ(run_program({built.executable}).out, "main.c 1 2");
    EXPECT_CONTAINS(built.notes, "\"unset\" is used before its value is set");
    EXPECT_CONTAINS(read_file(built.executable), "libcudart.so");

    const std::set<ino_t> files = cache_files();
    EXPECT_EQ(build_program(sources, {}, "sm_90").notes, built.notes);
    const std::vector<Code> units = compile_units(sources, {}, "sm_90");
    EXPECT_EQ(cache_files(), files);
    ASSERT_EQ(units.size(), 1U);
    const Code& code = units[0];
    ASSERT_FALSE(code.warnings.empty());
    EXPECT_EQ(code.warnings[0].number, Diagnostic::used_before_set);
    EXPECT_EQ(code.warnings[0].file, "./src/kernels.cu");
    std::set<std::string> names;
    for (const auto& [number, name] : code.module()->files) names.insert(name);
    EXPECT_EQ(names, (std::set<std::string>{"./src/kernels.cu", "my headers/root.h"}));
    EXPECT_EQ(code.source.name(), "main.c");
    EXPECT_EQ(code.source.owner_of("/usr/include/c++/12/cmath"), FileOwner::library);
    EXPECT_CONTAINS(code.source.text_of("my headers/root.h").value_or(""), "sqrtf(x)");

    // With no external definition in a file, nvcc would make these names at random.
    EXPECT_EQ(symbol_names(code).size(), 2U);
    EXPECT_EQ(symbol_names(compile_units(sources, {.debug = true}, "sm_90").at(0)),
              symbol_names(code));
}

TEST_F(ProgramBuild, BuildsAgainWhenAHeaderOrALibraryChanges) {
    const auto make_library = [&](int value) {
        folder.write("part.c", fmt::format("int part(void) {{ return {}; }}\n", value));
        ASSERT_EQ(run_program({"sh", "-c", "cc -c part.c && ar rc libpart.a part.o"}).status, 0);
    };
    folder.write("main.c", R"(#include <stdio.h>
#include "value.h"
int part(void);
int main(void) { printf("%d %d", VALUE, part()); }
)");
    folder.write("value.h", "#define VALUE 1\n");
    make_library(2);
    const Sources sources{.files = {"main.c"}, .nvcc_flags = {"-L.", "-lpart"}};
    EXPECT_EQ(output_of(sources), "1 2");
    make_library(3);
    EXPECT_EQ(output_of(sources), "1 3");
    folder.write("value.h", "#define VALUE 4\n");
    EXPECT_EQ(output_of(sources), "4 3");
    set_variable("NANCAST_CACHE_DIR", folder / "main.c/cannot-be-made");
    EXPECT_EQ(output_of(sources), "4 3");
}

TEST_F(ProgramBuild, NamesEachMathCallAndChangesNoInstruction) {
    folder.write("math.cu", R"(#include <cmath>
using namespace std;
__global__ void calls(float* f, double* d) {
    f[0] = powf(f[1], f[2]) + std::acos(f[3]) + asin(f[4]) + __logf(f[5]) + sqrtf(f[6]);
    d[0] = std::log(d[1]) + fmin(d[2], d[3]);
}
)");
    for (const bool is_fast : {false, true}) {
        Sources sources{{"math.cu"}};
        if (is_fast) sources.nvcc_flags = {"--use_fast_math"};
        const Code code = compile_units(sources, {}, "sm_90").at(0);
        EXPECT_EQ(code.log, "");
        std::set<std::string> named;
        for (const ptx::Location& at : code.module()->locations) {
            if (at.function.empty()) continue;
            named.insert(plain_function_name(at.function));
            EXPECT_EQ(code.source.owner_of(code.module()->files.at(at.file)), FileOwner::library);
        }
        for (const char* name : {"powf", "acos", "asin", "nancast___logf", "log"})
            EXPECT_TRUE(named.contains(name)) << name;

        sources.nvcc_flags.insert(sources.nvcc_flags.end(),
                                  {"-ptx", "-arch=sm_90", "-lineinfo", "math.cu"});
        ASSERT_TRUE(run_nvcc(sources.nvcc_flags).succeeded);
        EXPECT_EQ(without_lines(code.ptx), without_lines(read_file("math.ptx")));
    }
}

TEST_F(ProgramBuild, GivesWayToTheUsersFlags) {
    folder.write("a.cpp", "");
    folder.write("b.o", "");
    const Sources sources{
        .files = {"a.cpp"},
        .nvcc_flags = {"-fmad", "true", "-gencode=arch=compute_80,code=compute_80", "-G", "-x",
                       "cu", "b.o", "-Xcompiler", "-E"}};
    const program::NvccPlan plan =
        program::plan_build(sources, {.fmad = false, .ftz = true}, "sm_90");
    EXPECT_EQ(join(plan.compile_flags, " "),
              "--ftz=true -g -cudart=shared -fmad true -gencode=arch=compute_80,code=compute_80 -G "
              "-x cu -Xcompiler -E");
    EXPECT_LACKS(join(plan.link_flags, " "), "-x cu");
    EXPECT_TRUE(plan.is_cuda("a.cpp"));
    EXPECT_EQ(plan.linked, std::vector<Path>{"b.o"});
}

TEST_F(ProgramBuild, SaysWhatIsWrong) {
    const auto failure = [](const Sources& sources, const Variant& variant = {}) {
        return error_of([&] { build_program(sources, variant, "sm_90"); });
    };
    folder.write("bad.c", "int main(void) { return missing; }\n");
    folder.write("open.c", "int absent(void);\nint main(void) { return absent(); }\n");
    EXPECT_EQ(failure({{"gone.cu"}}), "cannot read gone.cu: No such file or directory");
    EXPECT_CONTAINS(failure({{"bad.c"}}), "bad.c does not compile:\nbad.c");
    // Newer linkers put the section between these two.
    const std::string unlinked = failure({{"open.c"}});
    EXPECT_CONTAINS(unlinked, "open.c:2:");
    EXPECT_CONTAINS(unlinked, "undefined reference to `absent'");
    EXPECT_CONTAINS(failure({{"open.c"}}, {.order = ThreadOrder::morton}), "order=morton");
    EXPECT_CONTAINS(failure({{"open.c"}, {}, {}, {"-dc"}}), "give -rdc=true instead");

    set_variable("NANCAST_NVCC", "/no/nvcc");
    try {
        build_program({{"open.c"}}, {}, "sm_90");
        ADD_FAILURE() << "it built with no nvcc";
    } catch (const Error& error) {
        EXPECT_EQ(error.kind(), ErrorKind::device);
        EXPECT_CONTAINS(error.what(), "nvcc is missing");
    }
}

TEST(MonitorLibrary, IsFoundInTheBuildFolderOrNamedAsMissing) {
    const Path library = nancast_program().parent_path() / "lib/nancast/libnancast-runtime.so";
    if (NANCAST_CUDA != 0) {
        EXPECT_EQ(program::preloaded_library("runtime"), library);
    } else {
        EXPECT_CONTAINS(error_of([] { program::preloaded_library("runtime"); }),
                        "libnancast-runtime.so is missing");
    }
}

TEST(ProgramExamples, EachFixChangesItsProgram) {
    for (const char* name : {"path-tracer", "cross-program", "unwritten-assert"}) {
        const program::ProgramExample* faulty = program::find_program_example(name);
        const program::ProgramExample* twin =
            program::find_program_example(name + std::string("-fixed"));
        ASSERT_TRUE(faulty != nullptr && twin != nullptr) << name;
        EXPECT_NE(faulty->text, twin->text) << name;
    }
    EXPECT_EQ(program::find_program_example("cell-program-fixed"), nullptr);
}

}  // namespace
}  // namespace nancast::test
