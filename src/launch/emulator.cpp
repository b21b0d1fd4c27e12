// The executor that runs PTX on the CPU.
#include <sys/mman.h>

#include <algorithm>

#include "base/error.h"
#include "base/recent.h"
#include "base/stopwatch.h"
#include "launch/executor.h"

namespace nancast {
namespace {

/// Decoded copies of one module. A program holds its variables, so each run borrows one.
class ProgramPool {
public:
    explicit ProgramPool(const Code& code)
        : module_(code.rewritten ? code.rewritten
                                 : std::make_shared<const ptx::Module>(code.contracted_module())) {
        idle_.emplace_back(module_);
    }

    const ptx::Module& module() const { return *module_; }

    ptx::Program borrow() {
        std::unique_lock lock(mutex_);
        if (idle_.empty()) {
            lock.unlock();
            return ptx::Program(module_);
        }
        ptx::Program program = std::move(idle_.back());
        idle_.pop_back();
        return program;
    }

    void give_back(ptx::Program program) {
        program.reset_variables();
        const std::lock_guard lock(mutex_);
        idle_.push_back(std::move(program));
    }

private:
    std::shared_ptr<const ptx::Module> module_;
    std::mutex mutex_;
    std::vector<ptx::Program> idle_;
};

std::shared_ptr<ProgramPool> programs_for(const Code& code) {
    // Enough for a plain and a watched build of every variant that one comparison flips through.
    static Recent<std::string, std::shared_ptr<ProgramPool>> recent(64);
    return recent.get(code.key, [&] { return std::make_shared<ProgramPool>(code); });
}

class EmulatedRun final : public Run {
public:
    /// With an observer, the run ends with a trace of that thread.
    EmulatedRun(const Workload& workload, const std::stop_token& abandon, const Thread& thread = {},
                ptx::BlockObserver* observer = nullptr) {
        ptx::Launch launch;
        for (const Buffer& buffer : workload.buffers) launch.buffers.push_back(place(buffer));
        launch.step_limit = workload.step_limit;
        launch.timeout_seconds = workload.timeout.value_or(0);
        launch.abandon = abandon;
        launch.block_done = [this](uint64_t taken) { std::atomic_ref(steps) += taken; };
        if (workload.launches.empty()) return;

        const std::shared_ptr<ProgramPool> pool = programs_for(*workload.code);
        ptx::Program program = pool->borrow();
        const Stopwatch clock;
        const size_t count = observer != nullptr ? thread.launch + 1 : workload.launches.size();
        for (size_t i = 0; i < count && !stop; ++i) {
            const auto arguments = set_up(workload.launches[i], program, launch);
            std::optional<ptx::Stop> stopped = observer != nullptr && i == thread.launch
                                                   ? program.trace(launch, thread.id, *observer)
                                                   : program.run(launch);
            if (stopped) stop = {std::move(*stopped), i};
        }
        milliseconds = clock.milliseconds();
        if (observer != nullptr) variables = program.variables();
        pool->give_back(std::move(program));
        fail_if_abandoned(abandon);
    }

    void read(size_t buffer, size_t offset, std::span<std::byte> target) const override {
        std::copy_n(static_cast<const std::byte*>(addresses[buffer]) + offset, target.size(),
                    target.begin());
    }

    RecordRuns runs_of(size_t buffer, size_t count) const override {
        const auto* records = static_cast<const ptx::Record*>(addresses[buffer]);
        RecordRuns runs;
        for (uint32_t i = 0; i < count; ++i) runs.add(i, records[i]);
        return runs;
    }

    uint64_t count_differing(const Run& other, const Output& output, size_t count) const override {
        return nancast::count_differing(output.layout, addresses[output.buffer],
                                        other.addresses[output.buffer], count);
    }

private:
    ptx::Buffer place(const Buffer& buffer) {
        using Kind = Buffer::Kind;
        void* address = const_cast<void*>(buffer.data);
        if (buffer.kind != Kind::input && buffer.kind != Kind::lent) {
            // Pages are mapped as they are touched, so replaying one thread pays for no whole
            // frame. They are also aligned, which wide loads and stores rely on.
            const size_t bytes = std::max<size_t>(buffer.size, 1);
            const bool has_file = buffer.file >= 0;
            address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | (has_file ? 0 : MAP_ANONYMOUS), buffer.file,
                           static_cast<off_t>(buffer.file_offset));
            if (address == MAP_FAILED) throw std::bad_alloc();
            owned_.emplace_back(address, [bytes](void* pages) { munmap(pages, bytes); });
            if (buffer.kind == Kind::copied && !has_file)
                std::memcpy(address, buffer.data, buffer.size);
        }
        addresses.push_back(address);
        if (buffer.texture) {
            ptx::Texture& texture = textures_.emplace_back(*buffer.texture);
            texture.handle = texture.address = reinterpret_cast<uintptr_t>(address);
        }
        return {address, buffer.size, buffer.kind != Kind::input, buffer.name, buffer.address};
    }

    /// Returns the arguments that `launch` then points to.
    std::vector<std::vector<std::byte>> set_up(const Launch& wanted, ptx::Program& program,
                                               ptx::Launch& launch) const {
        for (const auto& [name, value, offset, may_be_absent] : wanted.variables) {
            const std::span<std::byte> variable = program.variable(name);
            if (variable.empty() && may_be_absent) continue;
            if (variable.size() < offset + value.bytes.size())
                fail("the code has no room in {}", name);
            std::ranges::copy(resolved(value), variable.subspan(offset).begin());
        }
        launch.kernel = wanted.kernel;
        launch.grid = wanted.grid;
        launch.block = wanted.block;
        launch.dynamic_shared_bytes = wanted.dynamic_shared_bytes;
        launch.textures = wanted.textures;
        launch.textures.insert(launch.textures.end(), textures_.begin(), textures_.end());
        launch.blocks = wanted.blocks;
        launch.arguments.clear();
        std::vector<std::vector<std::byte>> arguments;
        for (const Value& argument : wanted.arguments) {
            launch.arguments.push_back(arguments.emplace_back(resolved(argument)).data());
        }
        return arguments;
    }

    std::vector<std::shared_ptr<void>> owned_;
    std::vector<ptx::Texture> textures_;
};

class Emulator final : public Executor {
public:
    bool is_gpu() const override { return false; }
    std::string arch() const override { return "sm_90"; }
    void prepare(const Code& code) override { programs_for(code); }

    std::unique_ptr<Run> run(const Workload& workload, const std::stop_token& abandon) override {
        return std::make_unique<EmulatedRun>(workload, abandon);
    }
};

std::string_view advice_for(ptx::Stop::Kind kind) {
    switch (kind) {
        case ptx::Stop::Kind::endless_loop:
            return "If it is only slow, give it time with --timeout SECONDS.";
        case ptx::Stop::Kind::timeout:
            return "Raise --timeout, lower --size, or look for a loop that doesn't end.";
        case ptx::Stop::Kind::unsupported:
            return "This kernel needs --device gpu.";
        default:
            return "`nancast explain` with the same options says more.";
    }
}

}  // namespace

Executor& emulator() {
    static Emulator only;
    return only;
}

std::unique_ptr<Run> trace(const Workload& workload, const Thread& thread,
                           ptx::BlockObserver& observer) {
    return std::make_unique<EmulatedRun>(workload, std::stop_token{}, thread, &observer);
}

void fail_if_abandoned(const std::stop_token& abandon) {
    if (abandon.stop_requested()) fail_device("the work was abandoned");
}

std::string describe_stop(const Code& code, const ptx::Stop& stop, std::string_view where) {
    std::vector<ptx::SourceLine> lines =
        ptx::source_lines(programs_for(code)->module(), stop.stack);
    const auto is_users = [&](const ptx::SourceLine& line) {
        return code.source.owner_of(line.file) == FileOwner::user;
    };
    if (std::ranges::any_of(lines, is_users)) std::erase_if(lines, std::not_fn(is_users));

    std::vector<std::string> places;
    for (const ptx::SourceLine& line : lines) {
        const std::string place = fmt::format("{}:{}", line.file, line.line);
        if (places.empty() || places.back() != place) places.push_back(place);
    }
    constexpr size_t most_places = 6;
    std::string text = places.empty() ? "" : places[0] + ": ";
    text += fmt::format("{}, at {}", stop.message, where);
    for (size_t i = 1; i < std::min(places.size(), most_places); ++i) {
        text += "\n  called from " + places[i];
    }
    return fmt::format("{}\n{}", text, advice_for(stop.kind));
}

}  // namespace nancast
