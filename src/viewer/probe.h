#pragma once

#include <string>

namespace nancast {

struct DisplayProbe {
    bool window = false;   ///< One opens, with OpenGL 3.3.
    std::string renderer;  ///< OpenGL's name for it.
    bool interop = false;  ///< CUDA can write its buffers.
    std::string reason;    ///< Why `window`, or else `interop`, is false.
};

/// Opens a hidden window and closes it again. Throws no Error.
DisplayProbe probe_display(bool has_gpu);

}  // namespace nancast
