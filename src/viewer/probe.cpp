#include "base/error.h"
#include "viewer/gl/pixel_buffer.h"
#include "viewer/gl/window.h"
#include "viewer/viewer.h"

namespace nancast {

DisplayProbe probe_display(bool has_gpu) {
    DisplayProbe probe;
    try {
        viewer::Window window;
        window.open(Size{320, 240}, std::nullopt, false);
        probe.window = true;
        probe.renderer = window.renderer();
        viewer::PixelBuffer buffer;
        probe.interop = buffer.map(has_gpu).on_gpu != 0;
        buffer.unmap();
        probe.reason = has_gpu ? buffer.interop_failure() : "there is no GPU";
    } catch (const Error& error) {
        probe.interop = false;
        probe.reason = error.what();
    }
    return probe;
}

}  // namespace nancast
