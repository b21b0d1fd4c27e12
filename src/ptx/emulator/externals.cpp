#include <cstdio>

#include "base/error.h"
#include "ptx/emulator/handlers.h"

namespace nancast::ptx {
namespace {

/// One lane's view of a call to a function of the CUDA runtime.
class ExternalCall {
public:
    ExternalCall(Warp& warp, const Operation& call, uint32_t lane)
        : warp_(warp), call_(call), lane_(lane) {}

    uint64_t pointer(size_t argument) const { return load(parameter(2, argument), 8); }

    uint32_t integer(size_t argument) const {
        return static_cast<uint32_t>(load(parameter(2, argument), 4));
    }

    void set_result(uint64_t value, uint32_t size) const {
        place(parameter(0, 0), size, true).store(0, size, value);
    }

    std::string text(uint64_t address) const {
        std::string characters;
        while (const auto c = static_cast<char>(load(address++, 1))) characters += c;
        return characters;
    }

    /// Returns what CUDA's printf does: the number of values that it took, or -1 for a null format.
    uint32_t format(std::string& out) {
        if (pointer(0) == 0) return ~0U;
        const std::string pattern = text(pointer(0));
        next_value_ = pointer(1);
        for (size_t i = 0; i < pattern.size(); ++i) {
            const size_t end = pattern.find_first_not_of("-+ #0123456789.*hlz", i + 1);
            if (pattern[i] != '%' || end == std::string::npos) {
                out += pattern[i];
                continue;
            }
            out += convert(pattern.substr(i, end - i), pattern[end]);
            i = end;
        }
        return values_taken_;
    }

private:
    uint64_t parameter(size_t list, size_t index) const {
        return window_of(Space::local) +
               warp_.extent_of(call_.instruction->operands[list].elements[index].index).address;
    }

    Place place(uint64_t address, uint32_t size, bool writes) const {
        return {warp_.region(call_, lane_, address, size, writes), address, lane_};
    }

    uint64_t load(uint64_t address, uint32_t size) const {
        return place(address, size, false).load(0, size);
    }

    uint64_t take_value(uint32_t size) {
        ++values_taken_;
        next_value_ = aligned_up(next_value_, size) + size;
        return load(next_value_ - size, size);
    }

    template <class Number>
    static std::string c_format(const std::string& pattern, Number value) {
        char buffer[1024];
        const int length = std::snprintf(buffer, sizeof buffer, pattern.c_str(), value);
        return length < 0 ? pattern : buffer;
    }

    std::string convert(const std::string& prefix, char kind) {
        std::string pattern;
        for (const char c : prefix) {
            if (c == '*') pattern += std::to_string(from_bits<int32_t>(take_value(4)));
            if (c != '*' && c != 'h' && c != 'l' && c != 'z') pattern += c;
        }
        const auto is_one_of = [&](std::string_view kinds) {
            return kinds.find(kind) != std::string_view::npos;
        };
        if (is_one_of("diuoxX")) {
            const bool is_long = prefix.find_first_of("lz") != std::string::npos;
            const bool is_short = prefix.find('h') != std::string::npos;
            const Type type = is_one_of("di") ? (is_short ? Type::s16 : Type::s32)
                                              : (is_short ? Type::u16 : Type::u32);
            const uint64_t bits = is_long ? take_value(8) : extend(take_value(4), type);
            return c_format(pattern + "ll" + kind, static_cast<unsigned long long>(bits));
        }
        if (is_one_of("fFeEgGaA"))
            return c_format(pattern + kind, from_bits<double>(take_value(8)));
        if (kind == 'c') return c_format(pattern + kind, from_bits<int32_t>(take_value(4)));
        if (kind == 'p') return fmt::format("{:#x}", take_value(8));
        if (kind == 's') {
            const uint64_t address = take_value(8);
            return c_format(pattern + kind, (address == 0 ? "(null)" : text(address)).c_str());
        }
        return kind == '%' ? "%" : prefix + kind;
    }

    Warp& warp_;
    const Operation& call_;
    uint32_t lane_;
    uint64_t next_value_ = 0;
    uint32_t values_taken_ = 0;
};

void print_for(Warp& warp, const Operation& call, uint32_t lane) {
    ExternalCall external(warp, call, lane);
    std::string text;
    external.set_result(external.format(text), 4);
    BlockState& block = warp.block();
    if ((warp.observed() >> lane & 1) != 0 && !text.empty()) warp.observer(lane).print(text);
    if (!block.observer && block.launch.print) block.printed += text;
}

void fail_assertion(Warp& warp, const Operation& call, uint32_t lane) {
    const ExternalCall external(warp, call, lane);
    Assertion assertion{external.text(external.pointer(0)), external.text(external.pointer(1)),
                        external.integer(2), external.text(external.pointer(3))};
    Stop stop = warp.stop_at(Stop::Kind::assertion, call, lane,
                             fmt::format("the assertion `{}` failed", assertion.expression));
    stop.assertion = std::move(assertion);
    throw Stop(std::move(stop));
}

void allocate_for(Warp& warp, const Operation& call, uint32_t lane) {
    const ExternalCall external(warp, call, lane);
    external.set_result(warp.block().grid.heap->allocate(external.pointer(0)), 8);
}

void allocate_aligned_for(Warp& warp, const Operation& call, uint32_t lane) {
    const ExternalCall external(warp, call, lane);
    external.set_result(warp.block().grid.heap->allocate(external.pointer(0), external.pointer(1)),
                        8);
}

void release_for(Warp& warp, const Operation& call, uint32_t lane) {
    const uint64_t address = ExternalCall(warp, call, lane).pointer(0);
    Heap* heap = warp.block().grid.heap;
    if (address == 0 || !heap || heap->release(address) || !warp.block().launch.heap) return;
    warp.stop(Stop::Kind::out_of_bounds, call, lane,
              "free was given memory that malloc didn't return, or that is free already");
}

struct External {
    std::string_view name;
    size_t results, parameters;
    void (*run)(Warp&, const Operation& call, uint32_t lane);
};

constexpr External externals[] = {{"vprintf", 1, 2, print_for},
                                  {"__assertfail", 0, 5, fail_assertion},
                                  {"malloc", 1, 1, allocate_for},
                                  {"__cuda_syscall_aligned_malloc", 1, 2, allocate_aligned_for},
                                  {"free", 0, 1, release_for}};

}  // namespace

void call_external(Warp& warp, const Operation& call, const Function& callee, uint32_t lanes) {
    for (const External& external : externals) {
        if (callee.name == external.name && callee.results.size() == external.results &&
            callee.parameters.size() == external.parameters) {
            return for_lanes(lanes, [&](uint32_t lane) { external.run(warp, call, lane); });
        }
    }
    warp.stop(Stop::Kind::unsupported, call, static_cast<uint32_t>(std::countr_zero(lanes)),
              fmt::format("the emulator doesn't have the function {}", callee.name));
}

}  // namespace nancast::ptx
