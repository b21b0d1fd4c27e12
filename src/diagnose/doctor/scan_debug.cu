#define CUB_WRAPPED_NAMESPACE nancast_debug_scan
#include "diagnose/doctor/scan.cuh"

nancast::ScanBuild nancast::debug_scan() {
    return this_build();
}
