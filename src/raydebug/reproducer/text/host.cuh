#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

void check(CUresult result) {
    if (result == CUDA_SUCCESS) return;
    const char* why = "unknown error";
    cuGetErrorString(result, &why);
    std::fprintf(stderr, "CUDA: %s\n", why);
    std::exit(3);
}

void launch(CUmodule module, const char* name, unsigned blocks, unsigned threads, void** values) {
    CUfunction kernel;
    check(cuModuleGetFunction(&kernel, module, name));
    check(cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, nullptr, values, nullptr));
    check(cuCtxSynchronize());
}

void print(const char* name, unsigned bits) {
    float value;
    std::memcpy(&value, &bits, sizeof value);
    std::printf("%-8s %.9g 0x%08x\n", name, value, bits);
}
