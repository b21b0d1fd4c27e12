#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ptx/emulator.h"

namespace nancast::test {

/// A kernel `k` around a body, which has the registers %p, %r, %f and %rd up to 9, its thread's
/// number in %r0, and in %rd0 the address of that thread's word of the output.
inline std::string small_kernel(const std::string& body, const std::string& declarations = "") {
    return ".version 8.0\n.target sm_80\n.address_size 64\n" + declarations + R"(
.visible .entry k(.param .u64 out, .param .f32 scale) {
    .reg .pred %p<10>; .reg .b32 %r<10>; .reg .f32 %f<10>; .reg .b64 %rd<10>;
    mov.u32 %r0, %tid.x; ld.param.u64 %rd0, [out]; mad.wide.u32 %rd0, %r0, 4, %rd0;
)" + body + "\nret;\n}\n.file 1 \"mine.cu\"\n";
}

/// One block of a `small_kernel`.
struct SmallLaunch {
    SmallLaunch(const std::string& text, uint32_t threads)
        : program(ptx::parse(text)), words(threads) {
        launch.kernel = "k";
        launch.block.x = threads;
        launch.arguments = {&address, &scale};
        launch.buffers = {{words.data(), words.size() * 4, true, "the output"}};
    }

    std::optional<ptx::Stop> run() { return program.run(launch); }

    ptx::Program program;
    std::vector<uint32_t> words;
    const void* address = words.data();
    float scale = 2;
    ptx::Launch launch;
};

}  // namespace nancast::test
