#include "program/monitor/monitor.h"

namespace nancast::program {

Monitor* emulator_monitor() {
    return nullptr;
}

}  // namespace nancast::program
