#if NANCAST_CUDA
#include "cuda/timer.h"

#include <thread>

#include "base/stopwatch.h"
#include "cuda/driver.h"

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
            abandon(
                fmt::format("the kernel ran past the timeout of {} s on the GPU. If it is only "
                            "slow, raise --timeout; to find an endless loop, run `nancast explain` "
                            "with the same options and --device emulator",
                            *timeout));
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
