// How a function of this library takes the place of one of the driver's.
#pragma once

#include <cuda.h>

#include <array>
#include <atomic>
#include <span>
#include <string_view>

namespace nancast::program {

struct Hook {
    std::string_view name;  ///< Without a version or a suffix for per-thread streams.
    /// Gives the function that the program is to call in place of `real`.
    void* (*install)(void* real);
};

template <auto wrapper, size_t slots>
class Wrapped;

/// A wrapper takes the driver's function, and then that one's arguments. The driver has several
/// forms of a function, so each gets a slot.
template <class Result, class... Args, Result (*wrapper)(Result (*)(Args...), Args...),
          size_t slots>
class Wrapped<wrapper, slots> {
public:
    static void* install(void* real) { return install_in(real, std::make_index_sequence<slots>()); }

private:
    template <size_t slot>
    static Result call(Args... arguments) {
        return wrapper(reinterpret_cast<Result (*)(Args...)>(reals[slot].load()), arguments...);
    }

    template <size_t... slot>
    static void* install_in(void* real, std::index_sequence<slot...> /*slots*/) {
        constexpr std::array calls{&call<slot>...};
        for (size_t i = 0; i < slots; ++i) {
            void* held = nullptr;
            if (reals[i].compare_exchange_strong(held, real) || held == real)
                return reinterpret_cast<void*>(calls[i]);
        }
        return real;
    }

    static inline std::array<std::atomic<void*>, slots> reals{};
};

/// Give more slots to a wrapper that stands for many functions.
template <auto wrapper, size_t slots = 6>
constexpr Hook hook(std::string_view name) {
    return {name, Wrapped<wrapper, slots>::install};
}

/// The type of a wrapper's first parameter.
template <class... Args>
using Real = CUresult (*)(Args...);

std::span<const Hook> memory_hooks();
std::span<const Hook> launch_hooks();
std::span<const Hook> nvrtc_hooks();

}  // namespace nancast::program
