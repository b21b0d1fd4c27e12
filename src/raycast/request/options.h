// The options that commands and suites share, declared once.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "raycast/request/request.h"

namespace nancast {

struct RequestOption {
    std::string_view name;   ///< "size" is `--size` on a command line, and `size` in a suite.
    char letter;             ///< 'I' for `-I`, or 0.
    std::string_view value;  ///< "WxH"; empty for a flag, which takes "true" or "false".
    std::string_view help;
    bool repeats;
    /// Where a path starts in the text, or npos; null if the option never has one.
    size_t (*path_start)(std::string_view text);

    /// Fails with the cause alone: the caller says where the value stood.
    void (*set)(Request&, std::string_view text);

    /// The texts that `set` needs to give this request; none where it has the default.
    std::vector<std::string> (*get)(const Request&);

    /// For a suite, whose paths are relative to its file.
    std::string with_path(const std::string& text,
                          const std::function<std::string(const std::string&)>& convert) const;
};

/// All but the mesh, which is no option.
std::span<const RequestOption> request_options();

/// The mesh and options that give `request`, as words of a command line, unquoted.
std::vector<std::string> command_words(const Request& request);

/// "nancast COMMAND ...", quoted for a shell.
std::string command_line(std::string_view command, const Request& request);

std::string_view show_name(Show show);
std::span<const std::string_view> show_names();
std::string_view device_name(DeviceKind kind);
std::string_view compiler_name(Compiler compiler);

/// Unset for "auto".
std::optional<DeviceKind> parse_device(std::string_view text);

/// "X,Y", as `--pixel` takes it.
PixelPosition parse_pixel(std::string_view text);

}  // namespace nancast
