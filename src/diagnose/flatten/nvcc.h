// Trying a reproducer with the nvcc that its reader would use.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace nancast {

struct NvccOutput {
    std::string ptx;    ///< Empty if it failed.
    std::string error;  ///< The first, on one line, with no line number.
};

/// Compiles `text` as the only file of a fresh folder. Gives nothing if there is no nvcc to run.
std::optional<NvccOutput> try_nvcc(const std::string& text, const std::vector<std::string>& flags);

}  // namespace nancast
