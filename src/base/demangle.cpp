#include "base/demangle.h"
#include "base/text.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace nancast {

std::string demangled(const std::string& name) {
    // Without this test, a function named `f` would come back as "float".
    if (!name.starts_with("_Z")) return name;
    const std::unique_ptr<char, void (*)(void*)> text(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
    return text ? text.get() : name;
}

std::string plain_function_name(const std::string& name) {
    const std::string full = demangled(name);
    std::string plain;
    int depth = 0;
    for (const char c : full) {
        const bool is_operator = depth == 0 && plain.starts_with("operator");
        const bool opens_arguments = c == '<' && plain != "operator" && plain != "operator<";
        if (is_operator && opens_arguments) return std::string(trim(plain));
        if (is_operator && c == '(') return plain == "operator" ? "operator()" : plain;
        if (!is_operator && (c == '<' || c == '(' || c == '{')) ++depth;
        if (depth == 0 && c == ':') plain.clear();
        if (depth == 0 && c != ':') plain += c;
        if (!is_operator && (c == '>' || c == ')' || c == '}')) --depth;
    }
    if (plain.ends_with(" const")) plain.resize(plain.size() - 6);
    return plain.substr(plain.rfind(' ') + 1);
}

}  // namespace nancast
