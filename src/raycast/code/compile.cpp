#include "raycast/code/compile.h"

#include <algorithm>
#include <bit>
#include <future>
#include <list>
#include <mutex>

#include "base/error.h"
#include "base/hash.h"
#include "compile/cache.h"
#include "raycast/code/compile_errors.h"
#include "raycast/code/includes.h"
#include "raycast/code/line_table.h"

namespace nancast {
namespace {

using SharedKernel = std::shared_ptr<const CompiledKernel>;

/// One job's way through the disk cache and the compiler.
class Compilation {
public:
    Compilation(const Job& job, Entry entry, Stage stage)
        : job_(job),
          entry_(entry),
          stage_(stage),
          includes_(job.kernel ? find_includes(*job.kernel) : Includes{}) {}

    CompiledKernel run() {
        result_.included_files = includes_.files;
        if (job_.kernel) require_complete_file();
        cuda::NvrtcOutput output = build(kernel_source(job_, entry_), stage_);
        if (!output.compiled && job_.variant.scratch == Scratch::volatile_local) {
            output = build(kernel_source(job_, entry_, true), stage_);
            result_.notes.emplace_back(
                "the kernel can't take a volatile array, so scratch=volatile hides the array from "
                "the optimiser instead");
        }
        if (!output.compiled) {
            if (job_.kernel && output.log.find("ptxas ") != std::string::npos)
                look_for_missing_body();
            fail_to_compile(job_, output.log);
        }
        result_.ptx = std::move(output.ptx);
        result_.cubin = std::move(output.cubin);
        for (Diagnostic& warning : parse_diagnostics(output.log)) {
            if (warning.file.empty() || owner_of_file(warning.file) == FileOwner::user) {
                result_.warnings.push_back(std::move(warning));
            }
        }
        if (job_.kernel) check_user_functions(job_, result_);
        return std::move(result_);
    }

private:
    cuda::NvrtcInput input_for(const KernelSource& source) const {
        const UserKernel* kernel = job_.kernel.get();
        cuda::NvrtcInput input{{kernel ? kernel->name : built_in_file_name,
                                (kernel ? kernel->text : "") + source.epilogue},
                               kernel_headers(),
                               source.flags};
        input.headers.push_back({prelude_file_name, source.prelude});
        input.options.insert(
            input.options.end(),
            {"-default-device", fmt::format("--pre-include={}", prelude_file_name)});
        if (kernel == nullptr) return input;
        // A header in memory would hide a user's own "math.h".
        for (const cuda::SourceFile& header : standard_headers()) {
            if (std::ranges::count(includes_.spellings, header.name) == 0) {
                input.headers.push_back(header);
            }
        }
        for (const auto& folders : {kernel->include_folders, cuda::toolkit_include_folders()}) {
            for (const Path& folder : folders) input.options.push_back("-I" + folder.string());
        }
        return input;
    }

    cuda::NvrtcOutput build(const KernelSource& source, Stage stage) {
        cuda::NvrtcInput input = input_for(source);
        const std::string key = cuda::cache_key(input, job_.arch + includes_.digest);
        const std::string own_key = stage == Stage::cubin ? key : key + "-ptx";
        result_.source = source;
        result_.key = key;

        const cuda::DiskCache cache;
        std::optional<cuda::NvrtcOutput> kept = cache.find(own_key);
        if (!kept && stage == Stage::ptx) {
            // A failure there may be ptxas's alone.
            if (auto whole = cache.find(key); whole && whole->compiled) kept = std::move(whole);
        }
        result_.from_disk_cache = kept.has_value();
        if (kept) return std::move(*kept);

        const bool stops_at_ptx = stage == Stage::ptx && job_.arch.starts_with("sm_");
        input.options.push_back("-arch=" +
                                (stops_at_ptx ? "compute_" + job_.arch.substr(3) : job_.arch));
        cuda::NvrtcOutput output = cuda::run_nvrtc(input);
        output.ptx = with_given_file_names(output.ptx, input.source.name);
        // A header saved while the compiler ran leaves an output that is not the key's.
        if (includes_.complete &&
            (!job_.kernel || find_includes(*job_.kernel).digest == includes_.digest)) {
            cache.store(own_key, output);
        } else {
            result_.key = content_hash(output.ptx);
        }
        return output;
    }

    /// Compiles the user's file with nothing after it. An unclosed brace would swallow the
    /// epilogue, and NVRTC can crash on what it then reads. One result serves every variant.
    void require_complete_file() {
        Job plain = job_;
        plain.variant = {};
        KernelSource source = kernel_source(plain, Entry::user_only);
        source.epilogue = "\n";
        const cuda::NvrtcOutput alone = build(source, Stage::ptx);
        if (alone.log.find("At end of source: error") != std::string::npos) {
            fail_to_compile(plain, alone.log);
        }
    }

    /// The PTX names a function that has no body better than ptxas does.
    void look_for_missing_body() {
        const cuda::NvrtcOutput output = build(KernelSource(result_.source), Stage::ptx);
        result_.ptx = output.ptx;
        if (output.compiled) check_user_functions(job_, result_);
    }

    const Job& job_;
    Entry entry_;
    Stage stage_;
    Includes includes_;
    CompiledKernel result_;
};

/// The last kernels asked for, some perhaps still being compiled by another thread.
class RecentKernels {
public:
    SharedKernel get(const Job& job, Entry entry, Stage stage) {
        const bool has_literals = job.variant.params == ParamPassing::literal;
        std::promise<SharedKernel> promise;
        Slot wanted{job.kernel, job.variant, job.arch,
                    entry,      stage,       has_literals ? frame_settings(job) : FrameSettings{},
                    {}};
        std::unique_lock lock(mutex_);
        const auto found =
            std::ranges::find_if(slots_, [&](const Slot& slot) { return slot.serves(wanted); });
        if (found != slots_.end()) {
            slots_.splice(slots_.begin(), slots_, found);
            const std::shared_future<SharedKernel> result = found->result;
            lock.unlock();
            return result.get();
        }
        wanted.result = promise.get_future().share();
        slots_.push_front(wanted);
        if (slots_.size() > capacity) slots_.pop_back();
        lock.unlock();
        try {
            promise.set_value(
                std::make_shared<CompiledKernel>(Compilation(job, entry, stage).run()));
        } catch (...) {
            promise.set_exception(std::current_exception());
        }
        return wanted.result.get();
    }

private:
    static constexpr size_t capacity = 96;

    struct Slot {
        std::shared_ptr<const UserKernel> kernel;
        Variant variant;
        std::string arch;
        Entry entry;
        Stage stage;
        FrameSettings literals;
        std::shared_future<SharedKernel> result;

        bool serves(const Slot& wanted) const {
            using Bytes = std::array<char, sizeof literals>;
            return kernel == wanted.kernel && variant == wanted.variant && arch == wanted.arch &&
                   entry == wanted.entry && stage >= wanted.stage &&
                   std::bit_cast<Bytes>(literals) == std::bit_cast<Bytes>(wanted.literals);
        }
    };

    std::mutex mutex_;
    std::list<Slot> slots_;  ///< The last used comes first.
};

}  // namespace

std::shared_ptr<const CompiledKernel> compile_kernel(const Job& job, Entry entry, Stage stage) {
    static RecentKernels recent;
    if (entry != Entry::passes) return recent.get(job, entry, stage);
    Job built_in = job;
    built_in.kernel = nullptr;
    built_in.variant.params = ParamPassing::argument;
    return recent.get(built_in, entry, stage);
}

}  // namespace nancast
