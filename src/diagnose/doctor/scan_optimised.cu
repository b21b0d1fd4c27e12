#define CUB_WRAPPED_NAMESPACE nancast_optimised_scan
#include "diagnose/doctor/scan.cuh"

nancast::ScanBuild nancast::optimised_scan() {
    return this_build();
}
