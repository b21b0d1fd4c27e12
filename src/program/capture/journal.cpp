// Rare events are lines of JSON in a log. What changes with each launch is a counter in a mapped
// file, and the log says what each counter counts.
#include "program/capture/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "program/capture/serialisation.h"
#include "program/capture/stamps.h"

namespace nancast::program {

struct Tallies {
    std::atomic<uint64_t> launches, sites, counters_taken;
    std::atomic<uint64_t> unfinished, lost;  ///< A launch's number from 1, or 0.
    std::array<std::atomic<uint64_t>, 1 << 16> counters;
    /// For each launch, 1 + the counter that counted it.
    std::array<std::atomic<uint32_t>, Journal::longest_timeline> timeline;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildSettings, folder, arch, flags, shares_runtime)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MonitorSettings, only, library_folders, wanted_launches,
                                   captures_samples, captures_all, builds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostFrame, object, offset)

namespace {

using Entry = nlohmann::json;

std::string line_of(const Entry& entry) {
    return entry.dump(-1, ' ', false, Entry::error_handler_t::replace) + "\n";
}

Tallies& tallies_in(const MappedFile& file) {
    return *reinterpret_cast<Tallies*>(file.bytes().data());
}

std::optional<uint64_t> launch_in(uint64_t counter) {
    return counter == 0 ? std::nullopt : std::optional(counter - 1);
}

void read_entry(const Entry& entry, const Tallies& tallies, Journal& journal) {
    if (entry.contains("site")) journal.sites[entry["site"]] = entry["frames"];
    if (entry.contains("capture")) journal.captures.insert(entry["capture"].get<uint64_t>());
    if (entry.contains("seen")) journal.seen_by_host.insert(entry["seen"].get<uint32_t>());
    if (entry.contains("note")) journal.notes.insert(entry["note"].get<std::string>());
    if (!entry.contains("kernel")) return;
    Journal::Kernel& kernel = journal.kernels[entry["kernel"]];
    if (entry.contains("suspect")) {
        kernel.suspects[entry["suspect"]] = entry["place"];
        return;
    }
    const size_t counter = entry["counter"];
    const uint64_t count = tallies.counters.at(counter);
    if (entry.contains("reason"))
        journal.launch_kinds[uint32_t(counter + 1)] = {entry["kernel"], entry["reason"]};
    if (entry.contains("record")) {
        kernel.threads[entry["record"]] += count;
    } else if (const std::string reason = entry["reason"]; !reason.empty()) {
        kernel.unchecked[reason] += count;
    } else {
        kernel.watched.count += count;
        kernel.watched.last =
            std::max(kernel.watched.last, tallies.counters.at(counter + 1).load());
    }
}

}  // namespace

void MonitorSettings::write(const Path& folder) const {
    write_file(folder / file_name, line_of(*this));
}

MonitorSettings MonitorSettings::read(const Path& folder) {
    return Entry::parse(read_file(folder / file_name));
}

JournalWriter::JournalWriter(const Path& in)
    : folder(in),
      mapped_(in / "tallies", sizeof(Tallies)),
      tallies_(tallies_in(mapped_)),
      log_(open((in / "log").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {}

JournalWriter::~JournalWriter() {
    close(log_);
}

void JournalWriter::append(const std::string& line) const {
    // One write, so that the lines of several processes don't mix.
    std::ignore = ::write(log_, line.data(), line.size());
}

template <class Map, class MakeEntry>
std::atomic<uint64_t>* JournalWriter::counters_for(Map& known, const typename Map::key_type& key,
                                                   MakeEntry make_entry) {
    auto found = known.find(key);
    if (found == known.end()) {
        const uint64_t counter = tallies_.counters_taken.fetch_add(2);
        if (counter >= tallies_.counters.size()) {
            note("The threads had too many kinds of trouble to count them all.");
            return nullptr;
        }
        Entry entry = make_entry();
        entry["kernel"] = key.first;
        entry["counter"] = counter;
        append(line_of(entry));
        found = known.emplace(key, counter).first;
    }
    return &tallies_.counters[found->second];
}

uint64_t JournalWriter::begin_launch() {
    return (tallies_.unfinished = ++tallies_.launches) - 1;
}

void JournalWriter::end_launch() {
    tallies_.unfinished = 0;
}

void JournalWriter::note_loss(uint64_t launch) {
    tallies_.lost = launch + 1;
}

void JournalWriter::count_launch(const std::string& kernel, const std::string& reason,
                                 uint64_t launch) {
    const auto entry = [&] { return Entry{{"reason", reason}}; };
    if (std::atomic<uint64_t>* counters = counters_for(launch_counters_, {kernel, reason}, entry)) {
        ++counters[0];
        counters[1] = launch;
        if (launch < tallies_.timeline.size())
            tallies_.timeline[launch] = uint32_t(counters - tallies_.counters.data() + 1);
    }
}

void JournalWriter::count_threads(const std::string& kernel, const ptx::Record& record,
                                  uint64_t threads) {
    const auto entry = [&] { return Entry{{"record", record}}; };
    if (std::atomic<uint64_t>* counters = counters_for(thread_counters_, {kernel, record}, entry))
        counters[0] += threads;
}

void JournalWriter::note_suspect(const std::string& kernel, uint32_t number,
                                 const SuspectPlace& place) {
    append(line_of({{"kernel", kernel}, {"suspect", number}, {"place", place}}));
}

void JournalWriter::note_capture(uint64_t launch) {
    append(line_of({{"capture", launch}}));
}

void JournalWriter::note_seen_by_host(uint32_t site) {
    if (seen_by_host_.insert(site).second) append(line_of({{"seen", site}}));
}

void JournalWriter::note(const std::string& sentence) {
    if (notes_.insert(sentence).second) append(line_of({{"note", sentence}}));
}

uint32_t JournalWriter::add_site(const std::vector<HostFrame>& frames) {
    const uint64_t site = stamp::first_site + tallies_.sites++;
    if (site >= stamp::first_thread) return stamp::unknown;
    append(line_of({{"site", site}, {"frames", frames}}));
    return static_cast<uint32_t>(site);
}

Journal Journal::read(const Path& folder) {
    Journal journal;
    if (!exists(folder / "log")) return journal;
    const MappedFile mapped(folder / "tallies");
    const Tallies& tallies = tallies_in(mapped);
    journal.launches = tallies.launches;
    journal.unfinished = launch_in(tallies.unfinished);
    journal.lost = launch_in(tallies.lost);
    journal.timeline.assign(
        tallies.timeline.begin(),
        tallies.timeline.begin() + std::min(journal.launches, longest_timeline));
    const std::string log = read_file(folder / "log");
    for (const std::string_view line : split(log, '\n')) {
        // A full disk may have cut a line short.
        const Entry entry = Entry::parse(line, nullptr, false);
        if (entry.is_object()) read_entry(entry, tallies, journal);
    }
    return journal;
}

}  // namespace nancast::program
