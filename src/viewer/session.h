#pragma once

#include <deque>

#include "viewer/analysis.h"
#include "viewer/controls.h"
#include "viewer/statistics.h"
#include "viewer/viewer.h"

namespace nancast::viewer {

struct Selection {
    PixelPosition pixel;
    size_t side = 0;
    std::optional<Thread> thread{};  ///< Stands for the pixel, for a finding that has none.
    bool is_new = true;              ///< No explanation of it has been started.
};

/// What flipping each switch in turn does, as `compare` finds it.
struct SwitchEffects {
    Variant searched;
    std::vector<std::string> responsible{};     ///< Switches that change where there is a NaN.
    std::vector<std::string> changes_values{};  ///< Those that move a value by more than rounding.
    std::string error{};
};

struct Notice {
    std::string text;
    bool is_error = false;
    Stopwatch age;
};

/// The viewer's state, apart from its layout: here, what it has for any subject. Only the UI thread
/// touches it.
class Session {
public:
    explicit Session(const ViewerOptions& options);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    virtual ~Session() = default;

    /// Null unless it is of that kind.
    template <class Kind>
    Kind* as() {
        return dynamic_cast<Kind*>(this);
    }
    template <class Kind>
    const Kind* as() const {
        return dynamic_cast<const Kind*>(this);
    }

    /// Takes results and starts work; waits up to `patience` milliseconds for a quick picture.
    /// True if there is news to draw.
    bool update(double patience);

    /// Whether anything that the user waits for is under way.
    bool busy() const;
    /// What that is, or empty.
    std::string activity() const;

    /// Before the process ends.
    virtual void finish();

    virtual const Pictures& pictures() const = 0;
    const Picture& picture(size_t side = 0) const { return pictures()[side]; }

    virtual std::string title() const = 0;
    /// Why the picture isn't what the user asked for, or empty.
    virtual std::string error() const = 0;
    virtual void reload() = 0;
    virtual void open_file(const Path& file) = 0;
    /// Until `update` would look at the files again.
    virtual double seconds_to_wait() const = 0;

    bool is_comparing() const { return picture(0) && picture(1); }
    /// As the controls say, but pictures that differ in size can only lie beside each other.
    Blend blend() const;
    /// B while it is flipped to the front, else A.
    size_t front_side() const;
    Tone tone(size_t side) const;

    /// The last one, which may be of an earlier picture. Null where there is no code to watch.
    virtual const Analysis* last_analysis() const { return nullptr; }
    /// Null unless it is of the picture on show.
    virtual const Analysis* current_analysis() const { return nullptr; }
    /// The current analysis's marks, if the controls call for them.
    const Texture* overlay() const;

    const Statistician& statistician() const { return statistician_; }

    /// Of all that is highlighted, in reading order.
    std::vector<Spot> spots(size_t side = 0) const;

    void select(PixelPosition pixel, size_t side = 0) { selection = {pixel, side}; }
    virtual void select_finding(const Finding& finding);
    void select_next_spot(bool backward);
    void deselect();
    bool is_explaining() const { return explainer_.busy() && !explainer_.is_cancelled(); }

    /// Whether `search_switches` could find anything that `switch_effects` doesn't say.
    virtual bool can_search_switches() const { return false; }
    /// Fills `switch_effects`, unless `switch_search` is cancelled first.
    virtual void search_switches() {}

    /// Writes a file off the UI thread, and returns what to tell the user. Saves run in turn, and
    /// none replaces another.
    using Save = std::function<std::string()>;
    void save(Save write) { saves_.push_back(std::move(write)); }
    bool is_saving() const { return !saves_.empty() || saver_.busy(); }

    void tell(std::string text, bool is_error = false);

    Controls controls;
    Size viewport;  ///< In framebuffer pixels.
    std::optional<Selection> selection;
    std::optional<Inspected> inspected;  ///< The last answer stays until the next one is ready.
    std::optional<SwitchEffects> switch_effects;
    Notice notice;
    Worker switch_search;

protected:
    /// The subject's own share of `update`, `busy` and `activity`.
    virtual bool advance(double patience) = 0;
    virtual bool is_working() const = 0;
    virtual std::string work() const = 0;

    virtual void lose_gpu(const Error& /*error*/) {}
    Worker::Hooks hooks();

    /// Runs `fill` off the UI thread. What it has filled in is shown, even if it then throws.
    void explain_selection(const Shot& shot, const std::function<void(Inspected&)>& fill);
    void show_marks(const Image<Rgba8>& marks);

private:
    void start_next_save();

    Statistician statistician_;
    Texture marks_{{GL_RGBA8, sizeof(Rgba8)}};
    std::deque<Save> saves_;
    Worker explainer_;
    Worker saver_;
};

}  // namespace nancast::viewer
