#pragma once

#include <optional>

struct CUevent_st;

namespace nancast::cuda {

/// Times work in the default stream, by the GPU's clock.
class Timer {
public:
    Timer();
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer();

    void start();

    /// Waits for the work since `start`, and gives its milliseconds. Past `timeout`, in seconds,
    /// it abandons the GPU.
    double finish(std::optional<double> timeout = {});

private:
    CUevent_st* start_ = nullptr;
    CUevent_st* end_ = nullptr;
};

}  // namespace nancast::cuda
