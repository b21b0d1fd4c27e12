// Holds the includes to the order of modules in docs/architecture.md.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "support/files.h"

namespace nancast::test {
namespace {

const std::map<std::string, std::vector<std::string>> direct_uses = {
    {"kernel", {}},
    {"base", {}},
    {"cuda", {"base"}},
    {"ptx", {"base"}},
    {"image", {"kernel", "base"}},
    {"scene", {"kernel", "base"}},
    {"bvh", {"scene", "cuda"}},
    {"render", {"bvh", "image", "ptx"}},
    {"devices/cpu", {"render"}},
    {"devices/emulator", {"render"}},
    {"devices/gpu", {"render"}},
    {"diagnose", {"render"}},
    {"golden", {"diagnose"}},
    {"viewer", {"golden"}},
    {"cli", {"viewer", "devices/cpu", "devices/emulator", "devices/gpu"}}};

std::string module_of(std::string_view path) {
    for (const auto& [module, uses] : direct_uses) {
        if (path.starts_with(module + "/")) return module;
    }
    return "";
}

bool may_use(const std::string& user, const std::string& used) {
    return user == used || std::ranges::any_of(direct_uses.at(user), [&](const std::string& next) {
               return may_use(next, used);
           });
}

TEST(Includes, FollowTheOrderOfModules) {
    const Path root = source_path("src");
    if (!exists(root / "cli")) GTEST_SKIP() << "the source is not here";
    size_t checked = 0;
    for (const Path& file : std::filesystem::recursive_directory_iterator(root)) {
        const std::string name = file.lexically_relative(root);
        if (!is_regular_file(file) || name.starts_with("cmake/") || name == "CMakeLists.txt")
            continue;
        const std::string user = module_of(name), text = read_file(file);
        ASSERT_NE(user, "") << name << " is in no module";
        for (const std::string_view line : split(text, '\n')) {
            if (!line.starts_with("#include ")) continue;
            const std::string used = module_of(line.substr(10));
            if (line[9] == '<') {
                EXPECT_TRUE(user != "kernel" || name.starts_with("kernel/compat/") ||
                            name.starts_with("kernel/nancast/"))
                    << name << ": " << line;
            } else if (!used.empty()) {
                EXPECT_TRUE(may_use(user, used)) << name << ": " << line;
                ++checked;
            }
        }
    }
    EXPECT_GT(checked, 100U);
}

}  // namespace
}  // namespace nancast::test
