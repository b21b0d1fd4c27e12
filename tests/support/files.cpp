#include "support/files.h"

#include <cstdlib>

#include "base/error.h"

namespace nancast::test {

ScratchFolder::ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "nancast-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) fail("cannot create {}", pattern);
    path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(const Path& name, std::string_view contents) const {
    const Path file = path_ / name;
    make_folder(file.parent_path());
    write_file(file, contents);
    return file;
}

Path source_path(const Path& relative) {
    const char* folder = std::getenv("NANCAST_SOURCE_DIR");
    return Path(folder != nullptr ? folder : NANCAST_SOURCE_DIR) / relative;
}

std::optional<Path> test_meshes() {
    const char* folder = std::getenv("NANCAST_TEST_MESHES");
    if (folder == nullptr || *folder == '\0') return std::nullopt;
    return folder;
}

bool is_thorough() {
    return std::getenv("NANCAST_TEST_THOROUGH") != nullptr;
}

std::string error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

}  // namespace nancast::test
