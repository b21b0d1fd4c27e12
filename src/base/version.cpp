#include "base/version.h"

namespace nancast {

std::string_view version() {
    return NANCAST_VERSION;
}

}  // namespace nancast
