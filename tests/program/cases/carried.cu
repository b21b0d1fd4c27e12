// Values that reach a kernel by a detour, or only look like NaN. The argument names the case.
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

struct Settings {
    int steps;
    float dt;
};
__constant__ Settings settings;

__global__ void advance(float* u) {
    u[threadIdx.x] += settings.dt;
}

__global__ void amplify(__half2* x) {
    x[threadIdx.x] = __hmul2(x[threadIdx.x], __float2half2_rn(1024));  // the gain
}

__global__ void centre(const __half2* x, float* out) {
    const float2 pair = __half22float2(x[threadIdx.x]);
    out[threadIdx.x] = pair.y - 0.5f * (pair.x + pair.y);
}

__global__ void invert(float* mass) {
    mass[threadIdx.x] = 1 / mass[threadIdx.x];  // the inverse
}

__global__ void scale(const float* by, float* force) {
    force[threadIdx.x] *= by[threadIdx.x];
}

__global__ void spoil(float* x) {
    if (threadIdx.x < 16) {
        x[threadIdx.x] = logf(-1.0f - threadIdx.x);  // the logarithm
    } else {
        x[threadIdx.x] = sqrtf(1.0f - threadIdx.x);  // the root
    }
}

__global__ void spread(const float* x, float* rows) {
    rows[32 * blockIdx.x + threadIdx.x] = 2 * x[threadIdx.x];
}

__global__ void paint(cudaSurfaceObject_t surface) {
    const float height = sqrtf(29.0f - threadIdx.x);  // the height
    surf2Dwrite(make_float4(height, 0, 0, 1), surface, threadIdx.x * sizeof(float4), 0);
}

__global__ void number_hits(const float* depth, float4* hits) {
    const bool is_hit = depth[threadIdx.x] > 0;
    hits[threadIdx.x] = {depth[threadIdx.x], 0, 0, __int_as_float(is_hit ? 1 : -1)};
}

// clang-format off
__global__ void mean_of_known(const float* x, float* mean) {
    float sum = 0;
    int known = 0;
    for (int i = 0; i < 4; ++i) { const float v = x[4 * threadIdx.x + i]; if (!isnan(v)) sum += v, ++known; } mean[threadIdx.x] = known ? sum / known : NAN;
}
// clang-format on

__device__ float root_of_less(float x) {
    return sqrtf(x - 1);  // the callback
}

__global__ void choose(float (**callback)(float)) {
    *callback = root_of_less;
}

__global__ void call_back(float (**callback)(float), float* values) {
    values[threadIdx.x] = (*callback)(values[threadIdx.x]);
}

template <class T>
T* upload(const std::vector<T>& values) {
    T* device = nullptr;
    cudaMalloc(&device, values.size() * sizeof(T));
    cudaMemcpy(device, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return device;
}

int main(int, char** arguments) {
    const std::string name = arguments[1];
    std::vector<float> values(32, 1);
    values[7] = 0;
    float *a = upload(values), *b = upload(values), *spare = upload(std::vector<float>(128));
    if (name == "constant") {
        const Settings given{3, NAN};
        cudaMemcpyToSymbol(settings, &given, sizeof given);  // the settings
        advance<<<1, 32>>>(a);
    } else if (name == "halves") {
        __half2* pairs = upload(std::vector<__half2>(32, __floats2half2_rn(1, 100)));
        amplify<<<1, 32>>>(pairs);
        centre<<<1, 32>>>(pairs, a);
    } else if (name == "copied") {
        invert<<<1, 32>>>(b);
        cudaMemcpy(spare + 32, b, 32 * sizeof(float), cudaMemcpyDeviceToDevice);
        scale<<<1, 32>>>(spare + 32, a);
    } else if (name == "mixed") {
        float* const mixed = upload(std::vector<float>(32, NAN));
        spoil<<<1, 28>>>(mixed);
        scale<<<1, 32>>>(mixed, a);
    } else if (name == "wide") {
        constexpr int blocks = 4096;
        spoil<<<1, 32>>>(b);
        spread<<<blocks, 32>>>(b, upload(std::vector<float>(32 * blocks)));
    } else if (name == "surface") {
        const cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
        cudaResourceDesc resource{};
        cudaMallocArray(&resource.res.array.array, &format, 32, 1, cudaArraySurfaceLoadStore);
        cudaSurfaceObject_t surface = 0;
        cudaCreateSurfaceObject(&surface, &resource);
        paint<<<1, 32>>>(surface);
    } else if (name == "meant") {
        number_hits<<<1, 32>>>(a, reinterpret_cast<float4*>(spare));
        std::fill(values.begin(), values.begin() + 6, NAN);
        mean_of_known<<<1, 8>>>(upload(values), a);
    } else if (name == "refused") {
        invert<<<1, 2048>>>(a);
        cudaGetLastError();
        advance<<<1, 32>>>(a);
    } else if (name == "pointer") {
        float (**callback)(float) = upload(std::vector<float (*)(float)>(1));
        choose<<<1, 1>>>(callback);
        call_back<<<1, 32>>>(callback, a);
    } else if (name == "freed") {
        cudaFree(b);  // the free
        scale<<<1, 32>>>(b, a);
    }
    cudaMemcpy(values.data(), a, 32 * sizeof(float), cudaMemcpyDeviceToHost);
    std::printf("the eighth is %g\n", std::fabs(values[7]));
}
