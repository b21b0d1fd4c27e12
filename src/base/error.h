#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace nancast {

enum class ErrorKind {
    input,        ///< Bad usage, a bad file or a compile error: exit status 2.
    device,       ///< The device or NVRTC is missing, or a kernel was stopped: exit status 3.
    device_lost,  ///< As `device`, and this process can't use the GPU again.
};

/// The one error type. Its message is shown to the user as it is.
class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

    ErrorKind kind() const { return kind_; }
    int exit_status() const { return kind_ == ErrorKind::input ? 2 : 3; }

private:
    ErrorKind kind_;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
    throw Error(ErrorKind::input, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail_device(fmt::format_string<Args...> format, Args&&... args) {
    throw Error(ErrorKind::device, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace nancast
