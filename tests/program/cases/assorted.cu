// Many small programs in one, chosen by the first argument. The tests find a line by its comment.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <thread>

constexpr int N = 32;

template <class T> T* allocate(int count = N) {
    T* memory;
    cudaMalloc(&memory, count * sizeof(T));
    return memory;
}

template <class T> T fetch(const T* memory) {
    T value{};
    cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}

// The first `bad` threads make a NaN.
__global__ void root(float* out, float bad) {
    out[threadIdx.x] = sqrtf(threadIdx.x - bad);  // the root
}

__global__ void logarithm(float* out) {
    out[threadIdx.x] = log2f(threadIdx.x - 1.5f);  // the logarithm
}

void take_roots(float bad) { root<<<1, N>>>(allocate<float>(), bad); cudaDeviceSynchronize(); }

__global__ void overrun(float* out) {
    out[threadIdx.x + 1] = 1;  // past the end
}

__global__ void add_roots(float* total, float bad) {
    const float share = sqrtf(threadIdx.x - bad);  // the share
    atomicAdd(total, share);  // the sum
}

__global__ void halve(const float* in, float* out) { *out = *in / 2; }

void sum(float bad, bool clears) {
    float *total = allocate<float>(1), *half = allocate<float>(1);
    if (clears) cudaMemset(total, 0, sizeof(float));
    add_roots<<<1, N>>>(total, bad);
    halve<<<1, 1>>>(total, half);
    std::printf("%g\n", fetch(half));
}

// A ray along an axis has an infinite inverse, which the slab test is made for.
__global__ void invert(float* inverse) { inverse[threadIdx.x] = 1.0f / (threadIdx.x % 4); }
__global__ void slab(const float* inverse, float* leave) {
    leave[threadIdx.x] = fminf(2.5f * inverse[threadIdx.x], 100);
}

__global__ void mask(float* score) { score[threadIdx.x] = threadIdx.x % 2 ? -INFINITY : 0.5f; }
__global__ void weigh(const float* score, float* weight) {
    weight[threadIdx.x] = expf(score[threadIdx.x] - 0.5f);
}

void chain(void (*first)(float*), void (*second)(const float*, float*)) {
    float *between = allocate<float>(), *out = allocate<float>();
    first<<<1, N>>>(between);
    second<<<1, N>>>(between, out);
    std::printf("%g\n", fetch(out));
}

// As floats, these would be NaNs and an Inf.
__global__ void label(int* labels, unsigned* states) {
    labels[threadIdx.x] = -1 - int(threadIdx.x);
    states[threadIdx.x] = 0x7f800000u + 0x20000u * threadIdx.x;
}
__global__ void relabel(const int* labels, unsigned* states) {
    states[threadIdx.x] |= labels[threadIdx.x] & 1;
}

struct Shape {
    __device__ virtual float height(float x) const = 0;
};
struct Ramp : Shape {
    __device__ float height(float x) const override { return 2 * x; }
};
struct Dome : Shape {
    float radius = 28;
    __device__ float height(float x) const override {
        return sqrtf(radius * radius - x * x);  // the dome
    }
};
__global__ void make_shapes(Shape** shapes) { shapes[0] = new Ramp, shapes[1] = new Dome; }
__global__ void measure(Shape** shapes, float* out) {
    out[threadIdx.x] = shapes[threadIdx.x % 2]->height(threadIdx.x);
}

// Two pictures of 16 x 8.
__global__ void paint(float3* color, float* depth, float level) {
    const int x = blockIdx.x * 8 + threadIdx.x, y = threadIdx.y;
    color[y * 16 + x] = {level, x / 16.0f, y / 8.0f};
    depth[y * 16 + x] = (y * 16 + x) / 128.0f;
}

__global__ void greet() { printf("the device says %d\n", 42); }

// Leaves a process behind, and gives its number and this one's once that has left the session.
void start_daemon() {
    int ready[2];
    if (pipe(ready) != 0) std::abort();
    const pid_t daemon = fork();
    if (daemon == 0) setsid(), close(ready[1]), sleep(300), _exit(0);
    close(ready[1]);
    char none;
    if (read(ready[0], &none, 1) != 0) std::abort();
    std::printf("processes %d %d\n", getpid(), daemon);
    std::fflush(stdout);
}

int main(int argc, char** argv) {
    const auto is = [&](const char* name) { return std::strcmp(argv[1], name) == 0; };
    if (is("root")) take_roots(3);
    if (is("overrun")) overrun<<<1, N>>>(allocate<float>());
    if (is("sum")) sum(0, true);
    if (is("sum-of-nan")) sum(2, true);
    if (is("sum-not-cleared")) sum(0, false);
    if (is("inverse")) chain(invert, slab);
    if (is("mask")) chain(mask, weigh);
    if (is("two-faults")) take_roots(3), logarithm<<<1, N>>>(allocate<float>());
    if (is("integers")) {
        int* labels = allocate<int>();
        unsigned* states = allocate<unsigned>();
        label<<<1, N>>>(labels, states);
        relabel<<<1, N>>>(labels, states);
        std::printf("%x\n", fetch(states + N - 1));
    }
    if (is("virtual")) {
        Shape** shapes = allocate<Shape*>(2);
        float* heights = allocate<float>();
        make_shapes<<<1, 1>>>(shapes);
        measure<<<1, N>>>(shapes, heights);
        std::printf("%g %.3f\n", fetch(heights + 2), fetch(heights + 3));
    }
    if (is("paint")) {
        float3* color = allocate<float3>(128);
        float* depth = allocate<float>(128);
        for (const float level : {0.25f, 0.5f, 0.75f})
            paint<<<2, dim3(8, 8)>>>(color, depth, level);
    }
    if (is("echo")) {
        for (int i = 2; i < argc; ++i) std::printf("[%s]", argv[i]);
        for (int c; (c = std::getchar()) != EOF;) std::putchar(c);
        std::fprintf(stderr, "a complaint\n");
        greet<<<1, 1>>>();
    }
    if (is("threads")) {
        std::thread threads[4];
        for (int t = 0; t < 4; ++t)
            threads[t] = std::thread([t] { for (int i = 0; i < 5; ++i) take_roots(t == 2 && i == 3 ? 3 : 0); });
        for (std::thread& thread : threads) thread.join();
    }
    if (is("fail")) return take_roots(0), 7;
    if (is("crash")) {
        const rlimit no_core{0, 0};
        setrlimit(RLIMIT_CORE, &no_core);
        take_roots(3), start_daemon(), std::raise(SIGSEGV);
    }
    // The second argument is nancast's process.
    if (is("interrupt")) take_roots(3), start_daemon(), kill(std::atoi(argv[2]), SIGINT), sleep(300);
    if (is("hang")) take_roots(3), start_daemon(), sleep(300);
    if (is("fork")) {
        take_roots(0);
        if (fork() == 0) std::exit(0);
        wait(nullptr);
        start_daemon();
        take_roots(3);
    }
    if (is("idle")) return start_daemon(), 0;
    return cudaDeviceSynchronize() != cudaSuccess;
}
