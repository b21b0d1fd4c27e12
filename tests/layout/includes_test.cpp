// Holds the includes to the order of modules in docs/architecture.md.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "support/files.h"

namespace nancast::test {
namespace {

const std::map<std::string, std::vector<std::string>> direct_uses = {
    {"base", {}},
    {"image", {"base"}},
    {"ptx", {"base"}},
    {"cuda", {"base"}},
    {"compile", {"cuda", "ptx"}},
    {"launch", {"compile", "image"}},
    {"diagnose", {"launch"}},
    {"raycast/kernel", {}},
    {"raycast/scene", {"raycast/kernel", "image"}},
    {"raycast/bvh", {"raycast/scene", "cuda"}},
    {"raycast", {"raycast/bvh", "launch"}},
    {"raycast/cpu", {"raycast"}},
    {"raycast/gpu", {"raycast"}},
    {"raydebug", {"raycast", "diagnose"}},
    {"program/capture", {"ptx"}},
    {"program/monitor", {"program/capture"}},
    {"program/toolchain", {"program/capture"}},
    {"program/runtime", {"program/monitor"}},
    {"program/driver", {"program/monitor"}},
    {"program", {"program/capture", "launch"}},
    {"programdebug", {"program", "diagnose"}},
    {"golden", {"raydebug", "programdebug"}},
    {"viewer", {"golden"}},
    {"cli", {"viewer"}}};

std::string module_of(std::string_view path) {
    std::string innermost;
    for (const auto& [module, uses] : direct_uses) {
        if (path.starts_with(module + "/")) innermost = module;
    }
    return innermost;
}

bool may_use(const std::string& user, const std::string& used) {
    return user == used || std::ranges::any_of(direct_uses.at(user), [&](const std::string& next) {
               return may_use(next, used);
           });
}

TEST(Includes, KeepTheDebuggerAndItsClientsApart) {
    for (const auto& [module, uses] : direct_uses) {
        const std::string_view top = split(module, '/')[0];
        if (top != "raycast" && top != "program") continue;
        EXPECT_FALSE(may_use("diagnose", module)) << module;
        EXPECT_FALSE(may_use(module, "diagnose")) << module;
    }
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
                EXPECT_NE(user, "raycast/kernel") << name << ": " << line;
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
