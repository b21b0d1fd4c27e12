// A test program is a list of cases, of which its argument names one.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <vector>

/// The exit status of a case that this machine lacks something for.
inline constexpr int cannot_run = 77;

inline int failures = 0;

inline void check(bool holds, const char* text, int line) {
    if (holds) return;
    std::printf("line %d: %s is false\n", line, text);
    ++failures;
}

inline void check_equal(double got, double wanted, const char* text, int line) {
    if (got == wanted) return;
    std::printf("line %d: %s is %.9g, not %.9g\n", line, text, got, wanted);
    ++failures;
}

inline void check_error(cudaError_t got, cudaError_t wanted, const char* text, int line) {
    if (got != cudaSuccess) cudaGetLastError();
    if (got == wanted) return;
    std::printf("line %d: %s gave %s, not %s\n", line, text, cudaGetErrorName(got),
                cudaGetErrorName(wanted));
    ++failures;
}

#define CHECK(...) check(__VA_ARGS__, #__VA_ARGS__, __LINE__)
#define EQUAL(got, wanted) check_equal(got, wanted, #got, __LINE__)
#define OK(...) check_error(__VA_ARGS__, cudaSuccess, #__VA_ARGS__, __LINE__)
#define FAILS(error, ...) check_error(__VA_ARGS__, error, #__VA_ARGS__, __LINE__)

template <class T>
T* on_device(const std::vector<T>& values) {
    T* copy = nullptr;
    OK(cudaMalloc(&copy, values.size() * sizeof(T)));
    OK(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return copy;
}

template <class T>
std::vector<T> on_host(const T* values, size_t count) {
    std::vector<T> copy(count);
    OK(cudaMemcpy(copy.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost));
    return copy;
}

/// 0, 1, 2 and so on.
template <class T>
std::vector<T> counting(size_t count) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = static_cast<T>(i);
    return values;
}

struct Case {
    const char* name;
    void (*run)();
};

#define CASE(name) (Case{#name, name})

/// Prints "passed" last, or else what failed.
inline int run_case(int argc, char** argv, std::initializer_list<Case> cases) {
    int major = 0;
    if (cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) != cudaSuccess ||
        major < 9) {
        std::puts("there is no GPU of compute capability 9.0 or later");
        return cannot_run;
    }
    for (const Case& one : cases) {
        if (argc != 2 || std::strcmp(argv[1], one.name) != 0) continue;
        one.run();
        if (failures == 0) std::puts("passed");
        return failures == 0 ? 0 : 1;
    }
    std::puts("no such case");
    return 2;
}
