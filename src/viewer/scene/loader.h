#pragma once

#include <map>
#include <optional>

#include "raycast/request/workspace.h"
#include "viewer/file_watch.h"
#include "viewer/scene/shot.h"
#include "viewer/worker.h"

namespace nancast::viewer {

/// Reads and compiles off the UI thread, and again whenever a file is saved. What fails to load
/// changes nothing: the last good setups stay.
class Loader {
public:
    /// Called when new files are in use. `is_new_scene` if they call for a camera of their own.
    using Loaded = std::function<void(const Setup&, bool is_new_scene)>;

    Loader(Workspace& workspace, Loaded loaded, const Worker::Hooks& hooks);

    /// The files and the device that the user last asked for, good or not.
    const Request& wanted() const { return wanted_; }
    void open(Request request, bool is_new_scene);
    void reload() { must_read_ = true; }

    /// Starts whatever is due. `needed` are the variants on show. With `time_to_spare`, the presets
    /// and the variants one switch away from the first are compiled in advance.
    void update(const std::vector<Variant>& needed, bool time_to_spare);

    /// Null until it is ready.
    std::shared_ptr<const Setup> setup(const Variant& variant) const;

    /// Why the wanted files aren't in use, or else why `variant` won't compile; or empty.
    std::string error(const Variant& variant) const;

    bool busy() const { return must_read_ || worker_.busy(); }
    bool is_reading() const { return must_read_ || is_reading_; }

    /// Whether the error is about a file that is no longer wanted.
    bool has_given_up() const { return has_given_up_; }

    double seconds_to_wait() const { return files_.seconds_to_wait(); }
    Worker& worker() { return worker_; }

private:
    struct Attempt {
        std::shared_ptr<const Setup> setup;
        std::string error;
    };

    void start_reading(const Variant& variant);
    void start_preparing(Worker& worker, const Variant& variant);
    void accept(const std::shared_ptr<const Setup>& setup);
    void reject(const Error& error, bool was_read);
    std::optional<Variant> untried_neighbour(const Variant& variant) const;

    Workspace& workspace_;
    Loaded loaded_;
    Request wanted_;
    bool must_read_ = false;
    bool is_reading_ = false;
    bool is_new_scene_ = false;
    bool has_given_up_ = false;
    Variant read_with_;
    std::string error_;
    std::shared_ptr<const Setup> good_;
    std::map<std::string, Attempt> attempts_;  ///< With the files of `good_`, by variant name.
    FileWatch files_;
    Worker worker_;
    Worker ahead_;  ///< Compiles the variants that the user may choose next.
};

}  // namespace nancast::viewer
