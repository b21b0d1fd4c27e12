#include "diagnose/doctor.h"

#include <cstring>
#include <functional>

#include "base/embedded.h"
#include "base/error.h"
#include "compile/variant.h"
#include "diagnose/doctor/scan.h"
#include "launch/executor.h"

#if NANCAST_CUDA
#include "cuda/buffer.h"
#include "cuda/runtime.h"
#endif

namespace nancast {

EmbeddedFiles embedded_checks();

namespace {

using CheckVerdict = ToolchainCheck::Verdict;

/// `body` returns what agreed, and fails with what didn't.
ToolchainCheck with_outcome(ToolchainCheck check, const std::function<std::string()>& body) {
    try {
        check.detail = body();
        check.verdict = CheckVerdict::pass;
    } catch (const Error& error) {
        check.detail = error.what();
        check.verdict = CheckVerdict::fail;
    }
    return check;
}

ToolchainCheck with_nvrtc(const char* name, bool debug, bool on_gpu,
                          const std::function<std::string()>& body) {
    ToolchainCheck check{name, debug, "", "", CheckVerdict::skip, "needs NVRTC"};
    try {
        check.compiler = "NVRTC " + cuda::nvrtc_version();
    } catch (const Error&) {
        return check;
    }
    check.device = on_gpu ? "gpu" : "emulator";
    return with_outcome(check, body);
}

/// Compiles the source afresh, and runs one thread of its `check(T* out, ...)`. On the GPU it
/// runs as a cubin, which is how pictures are made, and as PTX, which is how they are watched.
template <class T>
std::vector<T> run_check(std::string_view source, bool debug, bool on_gpu, size_t count,
                         Launch launch) {
    Executor& executor = on_gpu ? gpu_executor() : emulator();
    cuda::NvrtcInput input{{"check.cu", std::string(source)}, {}, compiler_flags({.debug = debug})};
    input.options.push_back("-arch=" + executor.arch());
    const cuda::NvrtcOutput output = cuda::run_nvrtc(input);
    if (!output.compiled) fail("{}", output.log);

    Workload workload{Code::of_ptx(output.ptx, output.cubin)};
    const size_t out = workload.add({"out", Buffer::Kind::zeroed, count * sizeof(T)});
    launch.arguments.insert(launch.arguments.begin(), Value::address_of(out));
    workload.launches = {launch};
    const auto results = [&] {
        const std::unique_ptr<Run> run = executor.run(workload);
        if (run->stop) fail_device("{}", run->stop->message);
        return run->values<T>(out, 0, count);
    };
    std::vector<T> values = results();
    workload.code = Code::of_ptx(output.ptx);
    if (on_gpu && results() != values) fail("the driver's build of the PTX differs from the cubin");
    return values;
}

struct Triple {
    int x, y, z;
};

/// As `Grid` in cell-index.cu.
struct CellGrid {
    Triple cells;
    int cell_bits;
};

int raster_number(Triple point, Triple size) {
    return (point.z * size.y + point.y) * size.x + point.x;
}

/// Bit by bit, with none of the kernel's masks.
int z_order_number(Triple point, CellGrid grid) {
    const int width = 1 << grid.cell_bits;
    int number = raster_number({point.x / width, point.y / width, point.z / width}, grid.cells);
    for (int bit = width / 2; bit > 0; bit /= 2) {
        for (const int axis : {point.z, point.y, point.x}) number = 2 * number + axis / bit % 2;
    }
    return number;
}

#if NANCAST_CUDA
constexpr size_t longest_scan = 600;

template <class T>
void require_right_sums(ExclusiveSum<T> scan, const char* type) {
    std::vector<T> values(longest_scan), sums(longest_scan);
    for (size_t i = 0; i < longest_scan; ++i) {
        values[i] = static_cast<T>(1 + i * 7 % 5);
        if (i > 0) sums[i] = sums[i - 1] + values[i - 1];
    }
    // A row for each length. All bits set is a NaN, or -1.
    std::vector<T> unwritten(longest_scan * longest_scan);
    std::memset(unwritten.data(), 0xff, unwritten.size() * sizeof(T));
    const cuda::Buffer in(values), out(unwritten);
    cuda::Buffer storage;
    for (size_t length = 1; length <= longest_scan; ++length) {
        T* row = out.as<T>() + (length - 1) * longest_scan;
        size_t bytes = 0;
        cuda::check_runtime(scan(nullptr, bytes, in.as<T>(), row, int(length)), "ExclusiveSum");
        storage.reserve(bytes);
        cuda::check_runtime(scan(storage.as<char>(), bytes, in.as<T>(), row, int(length)),
                            "ExclusiveSum");
    }
    const std::vector<T> rows = out.download<T>(unwritten.size());
    for (size_t length = 1; length <= longest_scan; ++length) {
        for (size_t i = 0; i < length; ++i) {
            const T sum = rows[(length - 1) * longest_scan + i];
            if (sum != sums[i])
                fail("sum {} of {} {}s is {}, not {}", i, length, type, sum, sums[i]);
        }
    }
}
#endif

}  // namespace

std::string_view check_source(std::string_view name) {
    return embedded_contents(embedded_checks(), fmt::format("{}.cu", name));
}

ToolchainCheck check_cell_index(std::string_view source, bool debug, bool on_gpu) {
    return with_nvrtc("cell-index", debug, on_gpu, [&] {
        const CellGrid grid{{20, 3, 30}, 4};
        const Triple point{283, 10, 418};
        const int expected[] = {z_order_number(point, grid),
                                raster_number(point, {grid.cells.x << 4, grid.cells.y << 4, 0})};
        Launch launch{"check"};
        launch.arguments = {Value::of(grid), Value::of(point), Value::of(true), Value::of(false)};
        const std::vector<int> results = run_check<int>(source, debug, on_gpu, 8, launch);
        for (size_t i = 0; i < results.size(); ++i) {
            if (results[i] == expected[i / 4]) continue;
            fail("the {} index from {}, with the bool as {}, is {}, not {}",
                 i < 4 ? "Z-order" : "raster", i % 4 < 2 ? "an int3" : "three ints",
                 i % 2 == 0 ? "an argument" : "a literal", results[i], expected[i / 4]);
        }
        return fmt::format("{} ways to index a cell agree with the host", results.size());
    });
}

ToolchainCheck check_constant_lerp(std::string_view source, bool debug, bool on_gpu) {
    return with_nvrtc("constant-lerp", debug, on_gpu, [&] {
        const float p = 0.5F, lo = 0, hi = 180, expected = p * (hi - lo) + 90;
        Launch launch{"check"};
        launch.arguments = {Value::of(p)};
        launch.variables = {{"constants", Value::of(std::array{lo, hi})}};
        const std::vector<float> results = run_check<float>(source, debug, on_gpu, 2, launch);
        if (results[0] != expected) fail("operators give {}, not {}", results[0], expected);
        if (results[1] != expected) fail("intrinsics give {}, not {}", results[1], expected);
        return fmt::format("operators and intrinsics give {}", expected);
    });
}

ToolchainCheck check_exclusive_scan(bool debug, [[maybe_unused]] bool on_gpu) {
    ToolchainCheck check{"exclusive-scan", debug, "", "", CheckVerdict::skip, "needs a GPU"};
#if NANCAST_CUDA
    const ScanBuild build = debug ? debug_scan() : optimised_scan();
    check.compiler =
        fmt::format("nvcc {}.{}.{}", build.nvcc_major, build.nvcc_minor, build.nvcc_build);
    if (!on_gpu) return check;
    check.device = "gpu";
    return with_outcome(check, [&] {
        require_right_sums(build.of_floats, "float");
        require_right_sums(build.of_doubles, "double");
        require_right_sums(build.of_ints, "int");
        return fmt::format("float, double and int sums agree with the host at lengths 1 to {}",
                           longest_scan);
    });
#else
    return check;
#endif
}

std::vector<ToolchainCheck> check_toolchain(bool on_gpu) {
    const std::string_view cell = check_source("cell-index"), lerp = check_source("constant-lerp");
    return {check_cell_index(cell, false, on_gpu),    check_cell_index(cell, true, on_gpu),
            check_constant_lerp(lerp, false, on_gpu), check_constant_lerp(lerp, true, on_gpu),
            check_exclusive_scan(false, on_gpu),      check_exclusive_scan(true, on_gpu)};
}

}  // namespace nancast
