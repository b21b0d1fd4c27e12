#include "answers.h"

#include <cstdlib>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "support/files.h"

namespace nancast::test {

std::string digest(std::span<const uint64_t> values) {
    return content_hash({reinterpret_cast<const char*>(values.data()), values.size_bytes()})
        .substr(0, 8);
}

Answers recorded_answers(const std::string& file) {
    const std::string text = read_file(source_path("tests/conformance/answers") / file);
    Answers answers;
    for (const std::string_view entry : split(trim(text), ';')) {
        const std::vector<std::string_view> parts = split(trim(entry), '=');
        if (parts.size() == 2) answers.emplace(parts[0], parts[1]);
    }
    return answers;
}

void record_answers(const std::string& file, const Answers& answers) {
    const char* folder = std::getenv("NANCAST_RECORD_ANSWERS");
    if (!folder) return;
    std::string text;
    size_t count = 0;
    for (const auto& [name, value] : answers) {
        text.append(name).append("=").append(value).append(++count % 4 == 0 ? ";\n" : "; ");
    }
    write_file(Path(folder) / file, std::string(trim(text)) + "\n");
}

}  // namespace nancast::test
