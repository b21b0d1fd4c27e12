// The folder through which nancast and the monitors in a program's processes talk. What a monitor
// has put there survives the program's crash.
#pragma once

#include <atomic>
#include <map>
#include <set>

#include "base/mapped_file.h"
#include "program/capture/compilation.h"
#include "ptx/watch/passes.h"

namespace nancast::program {

/// Names the folder, in the program's environment.
constexpr const char* journal_variable = "NANCAST_JOURNAL";

/// What nancast asks of the monitors.
struct MonitorSettings {
    /// It is written as the program starts.
    static constexpr const char* file_name = "settings";

    std::string only{};  ///< A glob for the kernels to watch; empty for all.
    std::vector<Path> library_folders{};
    std::set<uint64_t> wanted_launches{};  ///< To be captured in any case.
    bool captures_samples = true;          ///< Also launches in which the watch saw nothing new.
    bool captures_all = false;
    BuildSettings builds{};

    void write(const Path& folder) const;
    static MonitorSettings read(const Path& folder);
};

/// A return address on the host.
struct HostFrame {
    std::string object;  ///< The program or a library.
    uint64_t offset = 0;

    auto operator<=>(const HostFrame&) const = default;
};

struct SuspectPlace {
    std::string file{};
    uint32_t line = 0;
    std::string operation{};
};

/// The counters, which all of a program's processes share.
struct Tallies;

class JournalWriter {
public:
    explicit JournalWriter(const Path& folder);
    ~JournalWriter();

    /// Gives the launch's number.
    uint64_t begin_launch();
    void end_launch();
    /// The GPU faulted in this launch's watched copy, and can't be used again.
    void note_loss(uint64_t launch);

    /// `reason` is empty for a launch that was watched.
    void count_launch(const std::string& kernel, const std::string& reason, uint64_t launch);
    void count_threads(const std::string& kernel, const ptx::Record& record, uint64_t threads);
    void note_suspect(const std::string& kernel, uint32_t number, const SuspectPlace& place);
    void note_capture(uint64_t launch);
    /// The host reads memory that was allocated at this site.
    void note_seen_by_host(uint32_t site);
    void note(const std::string& sentence);
    /// Gives a stamp for the site.
    uint32_t add_site(const std::vector<HostFrame>& frames);

    const Path folder;

private:
    /// The first of two counters for that key, which are announced with `entry` when they are new.
    template <class Map, class MakeEntry>
    std::atomic<uint64_t>* counters_for(Map& known, const typename Map::key_type& key,
                                        MakeEntry entry);
    void append(const std::string& line) const;

    MappedFile mapped_;
    Tallies& tallies_;
    int log_;
    std::map<std::pair<std::string, std::string>, uint64_t> launch_counters_;
    std::map<std::pair<std::string, ptx::Record>, uint64_t> thread_counters_;
    std::set<std::string> notes_;
    std::set<uint32_t> seen_by_host_;
};

/// All that the monitors wrote.
struct Journal {
    struct Launches {
        uint64_t count = 0, last = 0;
    };
    struct Kernel {
        Launches watched;
        std::map<std::string, uint64_t> unchecked;  ///< Launches, by the reason.
        std::map<ptx::Record, uint64_t> threads;    ///< In all launches, by their records.
        std::map<uint32_t, SuspectPlace> suspects;
    };
    struct LaunchKind {
        std::string kernel;  ///< A key of `kernels`.
        std::string reason;  ///< Why it was not watched, or empty.
    };
    static constexpr uint64_t longest_timeline = 1 << 16;

    static Journal read(const Path& folder);

    uint64_t launches = 0;
    std::optional<uint64_t> unfinished;  ///< The launch that was under way when the program ended.
    std::optional<uint64_t> lost;        ///< See `note_loss`.
    std::map<std::string, Kernel> kernels;  ///< By `Capture::key`, which demangles to the name.
    std::map<uint32_t, std::vector<HostFrame>> sites;  ///< By stamp; the innermost frame first.
    std::set<uint32_t> seen_by_host;                   ///< Sites; 0 stands for the variables.
    /// For each of the first launches, a key of `launch_kinds`, or 0. A saved run has none.
    std::vector<uint32_t> timeline;
    std::map<uint32_t, LaunchKind> launch_kinds;
    std::set<uint64_t> captures;
    std::set<std::string> notes;
};

}  // namespace nancast::program
