// Every case of this folder and its twin in one program, which saves the tests a build of each.
// The argument names the one to run, such as `tile-race` or `tile-race.fixed`.
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>
#include <cstring>

// Only the real `main` may end with no return, so each case's becomes a block in a function that
// END_OF_CASE closes.
#define main() run() {
#define END_OF_CASE return 0; }

namespace half_density {
#include "half-density.cu"
END_OF_CASE
}
namespace half_density_fixed {
#include "half-density.fixed.cu"
END_OF_CASE
}
namespace masked_softmax {
#include "masked-softmax.cu"
END_OF_CASE
}
namespace masked_softmax_fixed {
#include "masked-softmax.fixed.cu"
END_OF_CASE
}
namespace padded_channel {
#include "padded-channel.cu"
END_OF_CASE
}
namespace padded_channel_fixed {
#include "padded-channel.fixed.cu"
END_OF_CASE
}
namespace perspective {
#include "perspective.cu"
END_OF_CASE
}
namespace perspective_fixed {
#include "perspective.fixed.cu"
END_OF_CASE
}
namespace shared_halo {
#include "shared-halo.cu"
END_OF_CASE
}
namespace shared_halo_fixed {
#include "shared-halo.fixed.cu"
END_OF_CASE
}
namespace sticky_frames {
#include "sticky-frames.cu"
END_OF_CASE
}
namespace sticky_frames_fixed {
#include "sticky-frames.fixed.cu"
END_OF_CASE
}
namespace tile_race {
#include "tile-race.cu"
END_OF_CASE
}
namespace tile_race_fixed {
#include "tile-race.fixed.cu"
END_OF_CASE
}

#undef main
int main(int, char** argv) {
    if (std::strcmp(argv[1], "half-density") == 0) return half_density::run();
    if (std::strcmp(argv[1], "half-density.fixed") == 0) return half_density_fixed::run();
    if (std::strcmp(argv[1], "masked-softmax") == 0) return masked_softmax::run();
    if (std::strcmp(argv[1], "masked-softmax.fixed") == 0) return masked_softmax_fixed::run();
    if (std::strcmp(argv[1], "padded-channel") == 0) return padded_channel::run();
    if (std::strcmp(argv[1], "padded-channel.fixed") == 0) return padded_channel_fixed::run();
    if (std::strcmp(argv[1], "perspective") == 0) return perspective::run();
    if (std::strcmp(argv[1], "perspective.fixed") == 0) return perspective_fixed::run();
    if (std::strcmp(argv[1], "shared-halo") == 0) return shared_halo::run();
    if (std::strcmp(argv[1], "shared-halo.fixed") == 0) return shared_halo_fixed::run();
    if (std::strcmp(argv[1], "sticky-frames") == 0) return sticky_frames::run();
    if (std::strcmp(argv[1], "sticky-frames.fixed") == 0) return sticky_frames_fixed::run();
    if (std::strcmp(argv[1], "tile-race") == 0) return tile_race::run();
    if (std::strcmp(argv[1], "tile-race.fixed") == 0) return tile_race_fixed::run();
    return 64;
}
