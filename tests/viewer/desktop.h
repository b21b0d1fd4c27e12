#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "image/image.h"
#include "raycast/kernel/frame.h"

namespace nancast::test {

/// A program that runs beside the test, and ends with it.
class Child {
public:
    Child(const std::vector<std::string>& words, const Path& out, const Path& err);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    bool is_running();

    /// Once it has ended.
    int status() const { return status_; }

private:
    pid_t id_;
    int status_ = -1;
};

/// An X server of the test's own, and what a desktop would do to the viewer's window on it.
/// NANCAST_TEST_DISPLAY names one to use instead, which must have NVIDIA's OpenGL.
class Desktop {
public:
    explicit Desktop(const Path& folder);
    Desktop(const Desktop&) = delete;
    Desktop& operator=(const Desktop&) = delete;
    ~Desktop();

    static bool is_given();
    const std::string& name() const { return name_; }

    /// Real events, through the XTEST extension.
    void xdotool(std::vector<std::string> arguments) const;
    void move_mouse(PixelPosition in_window) const;

    void focus() const;
    void resize(Size size) const;
    void set_minimised(bool minimised) const;

    /// As a file manager does, by the XDND protocol.
    void drop(const Path& file) const;

    /// What the server shows of the window.
    Image<Rgb8> capture(Region region) const;

    std::string clipboard() const;

    /// For the programs that start after it.
    void set_dots_per_inch(int dots) const;

private:
    struct Connection;

    std::unique_ptr<Child> server_;
    std::string name_;
    std::unique_ptr<Connection> x_;
};

}  // namespace nancast::test
