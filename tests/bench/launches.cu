// Launches a tiny kernel as often as its argument says. It prints the first launch's time, the
// later ones' mean, and its own memory after a tenth of them and after all.
#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void step(float* values) {
    values[threadIdx.x] = 0.5f * values[threadIdx.x] + 1;
}

// In microseconds, until the last has finished.
double time_launches(float* values, int count) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; ++i) step<<<1, 32>>>(values);
    if (cudaDeviceSynchronize() != cudaSuccess) std::exit(1);
    const auto end = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::micro>(end - start).count();
}

// The peak from /proc starts afresh at exec, unlike that of getrusage.
void print_memory() {
    std::FILE* status = std::fopen("/proc/self/status", "r");
    if (status == nullptr) std::exit(1);
    for (char line[256]; std::fgets(line, sizeof line, status);) {
        long kibibytes;
        if (std::sscanf(line, "VmHWM: %ld", &kibibytes) == 1)
            std::fprintf(stderr, "peak %ld KiB\n", kibibytes);
        if (std::sscanf(line, "VmRSS: %ld", &kibibytes) == 1)
            std::fprintf(stderr, "resident %ld KiB\n", kibibytes);
    }
    std::fclose(status);
}

int main(int, char** argv) {
    const int count = std::atoi(argv[1]);
    float* values;
    cudaMalloc(&values, 32 * sizeof(float));
    cudaMemset(values, 0, 32 * sizeof(float));
    std::fprintf(stderr, "first %.3f us\n", time_launches(values, 1));
    double later = time_launches(values, count / 10 - 1);
    print_memory();
    later += time_launches(values, count - count / 10);
    print_memory();
    std::fprintf(stderr, "later %.3f us\n", later / (count - 1));
}
