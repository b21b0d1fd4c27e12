// Running a program as a child process, of which nothing is left afterwards.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/file.h"

namespace nancast {

enum class ChildStreams {
    inherited,
    output_to_error,  ///< Its standard output goes to this process's standard error.
    none,             ///< All three are /dev/null.
};

struct ChildOptions {
    std::vector<std::string> command;
    std::vector<std::string> environment{};  ///< NAME=VALUE, on top of this process's own.
    ChildStreams streams = ChildStreams::inherited;
    std::optional<double> timeout{};  ///< In seconds.
    std::stop_token abandon{};        ///< Ends it as Ctrl-C does.
    /// A file that is named here takes that stream, whatever `streams` says.
    Path output_file{};
    Path error_file{};
    Path folder{};                  ///< Its working folder, if not this process's.
    bool catches_interrupt = true;  ///< Else Ctrl-C ends this process as well.
};

struct ChildEnd {
    enum class Kind { exited, killed, timed_out, interrupted };

    Kind kind = Kind::exited;
    int number = 0;  ///< The exit status, or the signal.

    bool succeeded() const { return kind == Kind::exited && number == 0; }
    /// As a shell gives it: 128 and the signal, where there was one.
    int status() const { return kind == Kind::exited ? number : 128 + number; }
};

/// Returns once the child and all of its descendants are gone. The first Ctrl-C meanwhile ends
/// them and not this process, so that the caller can report what it has. A child that is
/// interrupted or out of time gets SIGINT or SIGTERM, and SIGKILL a second later. Fails if it can't
/// be started. Safe from several threads at once.
ChildEnd run_child(const ChildOptions& options);

}  // namespace nancast
