#include "viewer/desktop.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/error.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "support/process.h"

// Last, since its macros take common words.
#include <X11/Xatom.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>

namespace nancast::test {

Child::Child(const std::vector<std::string>& words, const Path& out, const Path& err) {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(),
                           [](const std::string& word) { return const_cast<char*>(word.c_str()); });
    id_ = fork();
    if (id_ < 0) fail("can't start {}", words[0]);
    if (id_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(open(out.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDOUT_FILENO);
    dup2(open(err.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDERR_FILENO);
    execvp(arguments[0], arguments.data());
    _exit(127);
}

Child::~Child() {
    if (!is_running()) return;
    kill(id_, SIGTERM);
    waitpid(id_, nullptr, 0);
}

bool Child::is_running() {
    int raw = 0;
    if (status_ < 0 && waitpid(id_, &raw, WNOHANG) == id_)
        status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
    return status_ < 0;
}

struct Desktop::Connection {
    Display* display;
    Window own;  ///< Stands for the other program in a drop or a paste.

    Atom atom(const char* name) const { return XInternAtom(display, name, False); }

    Window viewer() const {
        Window root = 0, parent = 0, found = 0;
        Window* children = nullptr;
        unsigned count = 0;
        XQueryTree(display, DefaultRootWindow(display), &root, &parent, &children, &count);
        for (unsigned i = 0; i < count; ++i) {
            char* title = nullptr;
            if (XFetchName(display, children[i], &title) != 0 &&
                std::string_view(title).ends_with("nancast"))
                found = children[i];
            XFree(title);
        }
        XFree(children);
        if (found == 0) fail("the viewer has no window");
        return found;
    }

    void send(Window to, const char* type, std::array<long, 4> data) const {
        XEvent event{};
        event.xclient = {ClientMessage, 0, True, display, to, atom(type), 32, {}};
        event.xclient.data.l[0] = long(own);
        std::ranges::copy(data, event.xclient.data.l + 1);
        XSendEvent(display, to, False, 0, &event);
    }

    XEvent await(int type) const {
        XEvent event{};
        for (const Stopwatch waited; XCheckTypedEvent(display, type, &event) == False;
             usleep(5000)) {
            if (waited.milliseconds() > 60'000) fail("the viewer sent no X event of type {}", type);
        }
        return event;
    }

    void set_text(Window window, Atom property, Atom type, const std::string& text) const {
        XChangeProperty(display, window, property, type, 8, PropModeReplace,
                        reinterpret_cast<const unsigned char*>(text.data()), int(text.size()));
    }
};

bool Desktop::is_given() {
    return std::getenv("NANCAST_TEST_DISPLAY") != nullptr;
}

Desktop::Desktop(const Path& folder) {
    if (const char* given = std::getenv("NANCAST_TEST_DISPLAY")) {
        name_ = given;
    } else {
        const Path number = folder / "display";
        write_file(number, "");
        server_ =
            std::make_unique<Child>(std::vector<std::string>{"Xvfb", "-displayfd", "1", "-nolisten",
                                                             "tcp", "-screen", "0", "1400x900x24"},
                                    number, folder / "server-log");
        while (!read_file(number).ends_with('\n')) {
            if (!server_->is_running())
                fail("Xvfb won't start: {}", read_file(folder / "server-log"));
            usleep(10'000);
        }
        name_ = fmt::format(":{}", trim(read_file(number)));
    }
    Display* display = XOpenDisplay(name_.c_str());
    if (display == nullptr) fail("can't open the display {}", name_);
    x_ = std::make_unique<Connection>(Connection{
        display, XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0)});
}

Desktop::~Desktop() {
    XDeleteProperty(x_->display, DefaultRootWindow(x_->display), XA_RESOURCE_MANAGER);
    XCloseDisplay(x_->display);
}

void Desktop::xdotool(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"env", "DISPLAY=" + name_, "xdotool"});
    const Outcome outcome = run_program(arguments);
    if (outcome.status != 0) fail("xdotool failed: {}", outcome.err);
}

void Desktop::move_mouse(PixelPosition in_window) const {
    xdotool({"mousemove", "--window", std::to_string(x_->viewer()), std::to_string(in_window.x),
             std::to_string(in_window.y)});
}

void Desktop::focus() const {
    XSetInputFocus(x_->display, x_->viewer(), RevertToPointerRoot, CurrentTime);
    XSync(x_->display, False);
}

void Desktop::resize(Size size) const {
    XResizeWindow(x_->display, x_->viewer(), unsigned(size.width), unsigned(size.height));
    XSync(x_->display, False);
}

// What the ICCCM asks of a window manager.
void Desktop::set_minimised(bool minimised) const {
    const Window window = x_->viewer();
    const long state[] = {minimised ? IconicState : NormalState, None};
    (minimised ? XUnmapWindow : XMapWindow)(x_->display, window);
    XChangeProperty(x_->display, window, x_->atom("WM_STATE"), x_->atom("WM_STATE"), 32,
                    PropModeReplace, reinterpret_cast<const unsigned char*>(state), 2);
    XSync(x_->display, False);
    if (!minimised) focus();
}

void Desktop::drop(const Path& file) const {
    std::string uri = "file://";
    for (const char byte : file.string())
        uri += byte == '/' ? "/" : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    const Window window = x_->viewer();
    const Atom list = x_->atom("text/uri-list");
    constexpr long version = 5;
    XSetSelectionOwner(x_->display, x_->atom("XdndSelection"), x_->own, CurrentTime);
    x_->send(window, "XdndEnter", {version << 24, long(list)});
    x_->send(window, "XdndPosition",
             {0, 200 << 16 | 200, CurrentTime, long(x_->atom("XdndActionCopy"))});
    x_->await(ClientMessage);
    x_->send(window, "XdndDrop", {0, CurrentTime});

    const XSelectionRequestEvent request = x_->await(SelectionRequest).xselectionrequest;
    x_->set_text(request.requestor, request.property, list, uri + "\r\n");
    XEvent answer{};
    answer.xselection = {SelectionNotify,
                         0,
                         True,
                         x_->display,
                         request.requestor,
                         request.selection,
                         list,
                         request.property,
                         request.time};
    XSendEvent(x_->display, request.requestor, False, 0, &answer);
    x_->await(ClientMessage);
}

Image<Rgb8> Desktop::capture(Region region) const {
    XImage* shot = XGetImage(x_->display, x_->viewer(), region.x, region.y, unsigned(region.width),
                             unsigned(region.height), AllPlanes, ZPixmap);
    Image<Rgb8> image({region.width, region.height});
    for (int y = 0; y < region.height; ++y) {
        for (int x = 0; x < region.width; ++x) {
            const unsigned long pixel = XGetPixel(shot, x, y);
            image.at(x, y) = {uint8_t(pixel >> 16), uint8_t(pixel >> 8), uint8_t(pixel)};
        }
    }
    XDestroyImage(shot);
    return image;
}

std::string Desktop::clipboard() const {
    const Atom property = x_->atom("PASTED");
    XConvertSelection(x_->display, x_->atom("CLIPBOARD"), x_->atom("UTF8_STRING"), property,
                      x_->own, CurrentTime);
    x_->await(SelectionNotify);
    XTextProperty text{};
    if (XGetTextProperty(x_->display, x_->own, &text, property) == 0) return "";
    std::string pasted(reinterpret_cast<const char*>(text.value), text.nitems);
    XFree(text.value);
    return pasted;
}

void Desktop::set_dots_per_inch(int dots) const {
    x_->set_text(DefaultRootWindow(x_->display), XA_RESOURCE_MANAGER, XA_STRING,
                 fmt::format("Xft.dpi: {}\n", dots));
    XSync(x_->display, False);
}

}  // namespace nancast::test
