// What threads do together: shuffles, votes, barriers and atomics, amid divergence.
#include "answers.h"
#include "base/error.h"
#include "cuda/nvrtc.h"
#include "on_gpu.h"

namespace nancast::test {
namespace {

constexpr uint32_t cooperating_threads = 256;
constexpr size_t cooperation_results = size_t{48} * cooperating_threads;

constexpr const char* cooperation_source = R"cuda(
using Word = unsigned long long;
struct Shape { virtual int of(int x) const { return x + 1; } };
struct Square : Shape { int of(int x) const override { return x * x; } };
#pragma pack(push, 1)
struct Packed { char tag; const int* to; };
#pragma pack(pop)
__device__ const int answer = 42;
__device__ int all_ones = -1;
__device__ Packed packed = {7, &answer};

__noinline__ int walk(int n, const int* outer) {
    int own[3] = {n, *outer + 1, 0};
    return n <= 0 ? own[1] : walk(n - 1, own + (n & 1)) * 3 + own[n % 3];
}

__noinline__ unsigned exchange(unsigned* cells, unsigned value) {
    cells[threadIdx.x] = value;
    __syncthreads();
    const unsigned other = cells[127 - threadIdx.x];
    __syncthreads();
    return other;
}

extern "C" __global__ void probe(const Word* operands, Word* results) {
    const unsigned t = threadIdx.x, all = ~0u, x = (t + blockIdx.x * 128 + operands[0]) * 2654435761u;
    Word* out = results + 256 + blockIdx.x * 128 + t;
    const auto put = [&](Word value) { *out = value; out += 256; };
    for (int width = 8; width <= 32; width *= 4) {
        put(__shfl_sync(all, x, x >> 9, width));
        put(__shfl_up_sync(all, x, 3, width));
        put(__shfl_down_sync(all, x, 5, width));
        put(__double_as_longlong(__shfl_xor_sync(all, x * 0.1, 9, width)));
    }
    const unsigned odd = __ballot_sync(all, x & 256);
    put(odd);
    put(__any_sync(all, t == 40) + 2 * __all_sync(all, t > 31) + 4 * __uni_sync(all, t < 70));
    put(x & 256 ? __ballot_sync(odd, x & 4096) : __reduce_add_sync(~odd, x));
    put(__match_any_sync(all, x >> 30));
    int same;
    put(__match_all_sync(all, t / 48, &same));
    put(same);
    put(__reduce_min_sync(all, int(x)) ^ __reduce_xor_sync(all, x));
    put(__syncthreads_count(x & 64) + 256 * __syncthreads_and(t < 128) + 512 * __syncthreads_or(t > 127));

    __shared__ unsigned cells[128];
    __shared__ float total;
    put(exchange(cells, x));
    if (t == 0) total = 0;
    __syncthreads();
    atomicAdd(&cells[t % 4], x);
    atomicMin((int*)&cells[4], int(x));
    atomicXor(&cells[5], x);
    atomicInc(&cells[6], 50);
    atomicDec(&cells[7], 50);
    atomicAdd(&total, float(t));
    if (t > 7) put(atomicCAS(&cells[t], cells[t] + t % 2, 1)); else put(0);
    __syncthreads();
    put(cells[t] + Word(total));
    atomicMax(results, Word(x) << 20);
    atomicAdd((double*)results + 1, t * 0.5);
    put(__isShared(cells) + 2 * __isGlobal(results) + 4 * __isLocal(&same) + 8 * __isGlobal(cells));

    const Shape plain;
    const Square square;
    const Shape* shapes[] = {&plain, &square};
    put(shapes[x >> 20 & 1]->of(t));
    put(walk(x >> 29, packed.to) + packed.tag);
    const unsigned __int128 huge = (unsigned __int128)(x * 0x9E3779B97F4A7C15ull) * ~Word(x) - Word(x) * x;
    put(Word(huge) ^ Word(huge >> 64));
    unsigned low, high;
    asm("add.cc.u32 %0, %2, %3; madc.hi.cc.u32 %1, %2, %3, %2; subc.u32 %1, %1, 5;" : "=&r"(low), "=&r"(high) : "r"(x), "r"(x * 77));
    put(Word(high) << 32 | low);
    unsigned y = x;
    while (y % 7 != 0) y = y / 3 + (y & 8 ? 5 : 0) * (y > 99);
    put(y);
    put(Word(__fns(x, t % 32, int(t % 7) - 3)) << 32 | __fns(x >> 9, 31 - t % 32, int(x >> 28) - 8));
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, %2, 64, p; }" : "=r"(low) : "r"(x & 32), "r"(1 + t / 64));
    put(low);
    __syncthreads();
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2; cp.async.wait_all;" :: "r"(unsigned(__cvta_generic_to_shared(cells + t))), "l"(__cvta_generic_to_global(&all_ones)), "r"(t % 5) : "memory");
    put(cells[t]);
    if (t % 3 == 0) asm volatile("exit;");
    put(1);
}
)cuda";

std::string cooperation_ptx(const std::string& option) {
    const cuda::NvrtcOutput output =
        cuda::run_nvrtc({{"probe.cu", cooperation_source},
                         {},
                         {"-arch=compute_80", "-default-device", "--device-int128", option}});
    if (!output.compiled) fail("{}", output.log);
    return output.ptx;
}

TEST(Cooperation, GivesTheRecordedBits) {
    if (!cuda::has_nvrtc()) GTEST_SKIP() << "needs NVRTC";
    for (const char* option : {"-lineinfo", "-G"}) {
        EXPECT_EQ(digest(probe_emulator(cooperation_ptx(option), {1}, cooperating_threads,
                                        cooperation_results)),
                  recorded_answers("cooperation.txt")[option])
            << option;
    }
}

TEST_F(AgainstGpu, Cooperation) {
    Answers answers;
    for (const char* option : {"-lineinfo", "-G"}) {
        const std::string ptx = cooperation_ptx(option);
        const std::vector<uint64_t> real =
            probe_gpu(ptx, {1}, cooperating_threads, cooperation_results);
        const std::vector<uint64_t> emulated =
            probe_emulator(ptx, {1}, cooperating_threads, cooperation_results);
        answers[option] = digest(real);
        for (size_t row = 0; row < real.size(); row += cooperating_threads) {
            const auto row_of = [&](const std::vector<uint64_t>& all) {
                return std::vector(&all[row], &all[row] + cooperating_threads);
            };
            EXPECT_EQ(row_of(emulated), row_of(real))
                << option << ", result " << row / cooperating_threads;
        }
    }
    record_answers("cooperation.txt", answers);
}

}  // namespace
}  // namespace nancast::test
