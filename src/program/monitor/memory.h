// A program's device memory, and who wrote each word of it.
#pragma once

#include <deque>
#include <map>

#include "program/capture/journal.h"
#include "program/monitor/backend.h"

namespace nancast::program {

struct TrackedBuffer {
    size_t word_count() const { return (size + 3) / 4; }
    Address stamps() const { return shadow->address(); }
    Address backup() const { return stamps() + (4 * word_count() + 15) / 16 * 16; }

    size_t size;
    MemoryKind kind;
    std::string variable;               ///< Empty unless it is one.
    uint32_t site;                      ///< Where the host allocated it; 0 if it did not.
    uint32_t first_stamp;               ///< What its stamps start out as, once it has a shadow.
    std::unique_ptr<OwnMemory> shadow;  ///< The stamps, then the backup.
    bool is_stale = false;              ///< Its stamps are to be set to `first_stamp` again.
    bool is_pool = false;
};

/// What the program takes for one array: an allocation, or a piece that its own allocator handed
/// out.
struct TrackedArray {
    Address address;
    size_t size;
    const TrackedBuffer& buffer;
    Address stamps;
};

struct FreedBuffer {
    Address address;
    size_t size;
    uint32_t site;  ///< Where the host freed it.
};

class ProgramMemory {
public:
    ProgramMemory(Backend& backend, JournalWriter& journal)
        : backend_(backend), journal_(journal) {}

    void add(Address address, size_t size, MemoryKind kind);
    void add_variable(Address address, size_t size, MemoryKind kind, const std::string& name);
    void hand_out(Address address, size_t size);
    void remove(Address address);
    void clear();
    /// Gives back all of the monitor's own memory, and so forgets who wrote what.
    void release_shadows();

    void host_wrote(Address address, size_t width, size_t rows, size_t pitch);
    void copied(Address to, Address from, size_t size);
    void host_read(Address address);
    /// For when anything may have been written unseen.
    void forget_writers();

    /// Of a variable: a site at which the host wrote it, or `stamp::initial`.
    uint32_t stamp_of_variable(Address address, size_t size) const;
    /// Changes whenever the host may have written a variable.
    uint64_t variables_version() const { return variables_version_; }

    /// Makes it all ready for a watched copy. With `with_heap`, that gets a heap of its own.
    const WritableMemory& prepare(ptx::WatchMemory& watch, bool with_heap);

    /// By address. `find` also takes the address just past the end, and gives null for any other.
    using TrackedBuffers = std::map<Address, TrackedBuffer>;
    const TrackedBuffers& allocations() const { return allocations_; }
    const TrackedBuffers::value_type* find(Address address) const;
    /// As `find`. A piece that was given back lasts until its memory is handed out again.
    std::optional<TrackedArray> array_at(Address address) const;
    /// The last few, the latest first.
    const std::deque<FreedBuffer>& freed() const { return freed_; }

private:
    /// The stamp for the host's code that is calling.
    uint32_t calling_site();
    /// The allocation that holds all of these bytes, with its shadow; or null.
    TrackedBuffers::value_type* shadowed(Address address, size_t size);
    void make_shadow(TrackedBuffer& allocation);
    void stamp_handed_out();
    void set_stamps(Address address, size_t width, size_t rows, size_t pitch, uint32_t stamp);

    Backend& backend_;
    JournalWriter& journal_;
    TrackedBuffers allocations_;
    std::map<Address, size_t> pieces_;  ///< Sizes by address.
    /// Those not yet stamped. Most never are, since a launch that is not watched comes first.
    std::map<Address, size_t> handed_out_;
    std::deque<FreedBuffer> freed_;
    std::map<std::vector<void*>, uint32_t> sites_;
    std::map<Address, uint32_t> variable_writes_;
    uint64_t variables_version_ = 0;
    bool has_changed_ = true;
    WritableMemory writable_;
    OwnMemory table_{backend_}, heap_{backend_};
};

}  // namespace nancast::program
