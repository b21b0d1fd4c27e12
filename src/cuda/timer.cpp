#if NANCAST_CUDA
#include "cuda/timer.h"

#include <thread>

#include "base/stopwatch.h"
#include "cuda/driver.h"

// The headers of CUDA 12.8 and later ask for a second version, which older drivers lack.
#ifdef cuEventElapsedTime
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);
#endif

namespace nancast::cuda {

Timer::Timer() {
    NANCAST_CU(cuEventCreate, &start_, CU_EVENT_DEFAULT);
    NANCAST_CU(cuEventCreate, &end_, CU_EVENT_DEFAULT);
}

Timer::~Timer() {
    if (is_lost()) return;
    NANCAST_CU_UNCHECKED(cuEventDestroy, start_);
    NANCAST_CU_UNCHECKED(cuEventDestroy, end_);
}

void Timer::start() {
    NANCAST_CU(cuEventRecord, start_, nullptr);
}

double Timer::finish(std::optional<double> timeout) {
    NANCAST_CU(cuEventRecord, end_, nullptr);
    const Stopwatch waited;
    while (timeout && NANCAST_CU_UNCHECKED(cuEventQuery, end_) == CUDA_ERROR_NOT_READY) {
        if (waited.milliseconds() > *timeout * 1000) {
            const char* advice = "If it is only slow, raise --timeout; to find an endless loop";
            abandon(fmt::format("the kernel ran past the timeout of {} s on the GPU. {}, {}",
                                *timeout, advice, use_the_emulator));
        }
        if (waited.milliseconds() > 10) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    NANCAST_CU(cuEventSynchronize, end_);
    float milliseconds = 0;
    NANCAST_CU(cuEventElapsedTime, &milliseconds, start_, end_);
    return milliseconds;
}

}  // namespace nancast::cuda
#endif
