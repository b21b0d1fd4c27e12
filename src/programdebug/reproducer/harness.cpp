#include "programdebug/reproducer/harness.h"

#include <cstring>

#include "base/demangle.h"
#include "base/error.h"
#include "base/text.h"
#include "compile/identifiers.h"
#include "diagnose/flatten.h"
#include "ptx/link.h"

namespace nancast::program {
namespace {

constexpr std::string_view harness_tools = R"(
inline void check(cudaError_t error) {
    if (error == cudaSuccess) return;
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
    std::exit(2);
}

inline char* allocate(size_t size) {
    char* memory = nullptr;
    check(cudaMalloc(&memory, size));
    return memory;
}

template <class T>
char* address_of(T& variable) {
    void* address = nullptr;
    check(cudaGetSymbolAddress(&address, variable));
    return static_cast<char*>(address);
}

// Captured bytes. A pointer among them is made anew, since the buffers now lie elsewhere.
struct Words {
    Words(std::initializer_list<unsigned> list) : words(list) {}
    Words& pointer_at(size_t byte, const char* pointer) {
        std::memcpy(&words[byte / 4], &pointer, sizeof pointer);
        return *this;
    }
    std::vector<unsigned> words;
};

inline void put(char* to, size_t size, const Words& from) {
    check(cudaMemcpy(to, from.words.data(), size, cudaMemcpyHostToDevice));
}

// Prints a stored value beside the captured one. All NaNs count as the same.
template <class T>
bool show(const char* name, const char* address, unsigned long long expected_bits) {
    unsigned long long bits = 0;
    check(cudaMemcpy(&bits, address, sizeof(T), cudaMemcpyDeviceToHost));
    T value, expected;
    std::memcpy(&value, &bits, sizeof value);
    std::memcpy(&expected, &expected_bits, sizeof expected);
    const int width = 2 * sizeof(T), digits = sizeof(T) == 8 ? 17 : 10;
    std::printf("%s = %.*g [0x%0*llx], expected %.*g [0x%0*llx]\n", name, digits, double(value),
                width, bits, digits, double(expected), width, expected_bits);
    return bits == expected_bits || (value != value && expected != expected);
}
)";

/// The name that the source has for a symbol of the PTX.
std::string name_in_source(const std::string& symbol) {
    std::string name(ptx::name_before_linking(symbol));
    // Under -rdc, a private name follows "__nv_static_N_", N more characters, and "_".
    if (constexpr std::string_view prefix = "__nv_static_"; name.starts_with(prefix)) {
        size_t digits = 0;
        const size_t length = std::stoul(name.substr(prefix.size()), &digits);
        name.erase(0, prefix.size() + digits + length + 2);
    }
    name = replace_all(demangled(name), "(anonymous namespace)::", "");
    for (size_t at = 0; (at = name.find("_INTERNAL_", at)) != name.npos;) {
        const size_t end = at + leading_identifier(std::string_view(name).substr(at)).size();
        if (name.compare(end, 2, "::") == 0)
            name.erase(at, end + 2 - at);
        else
            at = end;
    }
    return name;
}

/// The types of its parameters choose among overloads.
std::string kernel_pointer(const std::string& symbol) {
    std::string name = name_in_source(symbol);
    if (!name.ends_with(')')) return fmt::format("const auto nancast_kernel = {};\n", name);
    if (name.starts_with("void ")) name.erase(0, 5);
    size_t open = name.size() - 1;
    for (int depth = 1; depth > 0 && open > 0;) {
        --open;
        depth += int(name[open] == ')') - int(name[open] == '(');
    }
    return fmt::format("void (*const nancast_kernel){} = {};\n", name.substr(open),
                       name.substr(0, open));
}

std::string_view type_in_source(ptx::Type type) {
    if (type == ptx::Type::f32 || type == ptx::Type::f64)
        return type == ptx::Type::f32 ? "float" : "double";
    return size_of(type) == 1   ? "unsigned char"
           : size_of(type) == 2 ? "unsigned short"
                                : "unsigned";
}

std::string dim3_text(ptx::Dim3 size) {
    return fmt::format("dim3({}, {}, {})", size.x, size.y, size.z);
}

class HarnessWriter {
public:
    explicit HarnessWriter(const CaptureSubject& subject) : subject_(subject) {}

    std::string checks(std::span<const StoredValue> expected) {
        std::string text;
        for (const auto& [buffer, offset, value] : expected) {
            const CapturedMemory& memory = capture_.memory[buffer];
            const std::string name = subject_.value_name(buffer, subject_.name_of(memory), offset);
            text += fmt::format(
                "    same &= show<{}>({}, {}, {});  // {}\n", type_in_source(value.type),
                nlohmann::json(name).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace),
                place(memory, offset), value.hex(), value.decimal());
        }
        return text;
    }

    std::string launch() {
        std::string text;
        std::vector<std::string> pointers;
        for (const std::vector<uint8_t>& argument : capture_.arguments) {
            text += fmt::format("    Words argument{} = {};\n", pointers.size(),
                                words(std::as_bytes(std::span(argument))));
            pointers.push_back(fmt::format("argument{}.words.data()", pointers.size()));
        }
        pointers.emplace_back("nullptr");
        text += fmt::format("    void* arguments[] = {{{}}};\n",
                            join(pointers, ",\n                         "));
        // Beyond this, a kernel must ask for its shared memory.
        if (capture_.dynamic_shared_bytes > 32 << 10) {
            text += fmt::format(
                "    check(cudaFuncSetAttribute(nancast_kernel, "
                "cudaFuncAttributeMaxDynamicSharedMemorySize, {}));\n",
                capture_.dynamic_shared_bytes);
        }
        return text +
               fmt::format("    check(cudaLaunchKernel(nancast_kernel, {}, {}, arguments, {}));\n",
                           dim3_text(capture_.grid), dim3_text(capture_.block),
                           capture_.dynamic_shared_bytes);
    }

    std::string data(const Footprint& footprint) {
        std::string text;
        for (const CapturedConstant* constant : footprint.constants) {
            text += fmt::format("    check(cudaMemcpyToSymbol(::{}, {}.words.data(), {}));\n",
                                name_in_source(constant->name),
                                words(capture_.view(constant->bytes)), constant->bytes.size);
        }
        for (auto [memory, offsets] : footprint.words) {
            const std::span<const std::byte> bytes = capture_.view(memory->before);
            for (const uint64_t offset : std::set(offsets)) {
                if (pointer_in(bytes, offset / 8 * 8)) offsets.insert(offset ^ 4);
            }
            for (auto word = offsets.begin(); word != offsets.end();) {
                const uint64_t begin = *word;
                uint64_t end = begin;
                for (; word != offsets.end() && *word == end; ++word) end += 4;
                const uint64_t size = std::min<uint64_t>(end, bytes.size()) - begin;
                text += fmt::format("    put({}, {}, {});\n", place(*memory, begin), size,
                                    words(bytes.subspan(begin, size), begin % 8));
            }
        }
        return text;
    }

    std::string buffers;  ///< The statements that make those named so far.
    std::string vtables;  ///< The kernels that find those.
    size_t buffer_count() const { return numbers_.size(); }

private:
    std::string place(const CapturedMemory& memory, uint64_t offset) {
        const auto [found, is_new] = numbers_.try_emplace(&memory, numbers_.size());
        if (is_new) {
            buffers += fmt::format("    buffer[{}] = {};  {}", found->second,
                                   maker_of(memory, found->second),
                                   comment_line(subject_.name_of(memory)));
        }
        return fmt::format("buffer[{}]{}", found->second,
                           offset == 0 ? "" : fmt::format(" + {}", offset));
    }

    std::string maker_of(const CapturedMemory& memory, size_t number) {
        if (memory.variable.empty()) return fmt::format("allocate({})", memory.before.size);
        if (!memory.variable.starts_with("_ZTV"))
            return fmt::format("address_of(::{})", name_in_source(memory.variable));
        if (vtables.empty()) {
            vtables =
                "\n// C++ has no name for a vtable, but the PTX has.\n"
                "__device__ char* found;\n"
                "char* vtable(void (*find)()) {\n"
                "    find<<<1, 1>>>();\n"
                "    char* address = nullptr;\n"
                "    check(cudaMemcpyFromSymbol(&address, found, sizeof address));\n"
                "    return address;\n}\n";
        }
        vtables += fmt::format(
            "__global__ void find{}() {{ asm(\"cvta.global.u64 %0, {};\" : \"=l\"(found)); }}\n",
            number, ptx::name_before_linking(memory.variable));
        return fmt::format("vtable(find{})", number);
    }

    std::optional<uint64_t> pointer_in(std::span<const std::byte> bytes, size_t at) const {
        uint64_t pointer = 0;
        if (at + sizeof pointer <= bytes.size()) std::memcpy(&pointer, &bytes[at], sizeof pointer);
        return pointee(capture_, pointer) ? std::optional(pointer) : std::nullopt;
    }

    /// `first_aligned` is the first byte at which a pointer may stand.
    std::string words(std::span<const std::byte> bytes, size_t first_aligned = 0) {
        constexpr size_t words_on_a_line = 7;
        std::vector<uint32_t> values((bytes.size() + 3) / 4);
        std::memcpy(values.data(), bytes.data(), bytes.size());
        std::string list, pointers;
        for (size_t at = first_aligned; at < bytes.size(); at += 8) {
            const std::optional<uint64_t> pointer = pointer_in(bytes, at);
            if (!pointer) continue;
            const CapturedMemory& target = *pointee(capture_, *pointer);
            pointers += fmt::format("{}.pointer_at({}, {})", values.size() > 2 ? "\n        " : "",
                                    at, place(target, *pointer - target.address));
            values[at / 4] = values[at / 4 + 1] = 0;
        }
        for (size_t i = 0; i < values.size(); ++i) {
            const bool breaks = values.size() > 4 && i % words_on_a_line == 0;
            list += fmt::format("{}{}{:#x}", i > 0 ? "," : "",
                                breaks  ? "\n        "
                                : i > 0 ? " "
                                        : "",
                                values[i]);
        }
        return "Words{" + list + "}" + pointers;
    }

    const CaptureSubject& subject_;
    const SavedCapture& capture_ = *subject_.capture;
    std::map<const CapturedMemory*, size_t> numbers_;
};

}  // namespace

Harness::Harness(const CaptureSubject& subject, const Footprint& footprint,
                 std::span<const StoredValue> expected, bool stops) {
    HarnessWriter writer(subject);
    const std::string checks = writer.checks(expected), launch = writer.launch();
    const std::string data = writer.data(footprint);
    needs_vtables = !writer.vtables.empty();
    text = kernel_pointer(subject.capture->kernel) + "\nnamespace nancast_repro {\n" +
           std::string(harness_tools) + writer.vtables;
    if (writer.buffer_count() > 0)
        text += fmt::format("\nchar* buffer[{}];\n", writer.buffer_count());
    text += fmt::format(R"(
// Each buffer has its true size, and holds only what the block reads.
void fill() {{
{}{}}}

bool run() {{
{}    const cudaError_t end = cudaDeviceSynchronize();
    std::printf("the launch gives: %s, expected {}\n", cudaGetErrorString(end));
    if (end != cudaSuccess) return {};
    bool same = {};
{}    return same;
}}

}}  // namespace nancast_repro

int main() {{
    nancast_repro::fill();
    const bool same = nancast_repro::run();
    std::puts(same ? "As captured." : "Not as captured.");
    return same ? 0 : 1;
}}
)",
                        writer.buffers, data, launch, stops ? "an error" : "no error", stops,
                        !stops, checks);
}

}  // namespace nancast::program
