#pragma once

#include "launch/subject.h"
#include "program/kernel_code.h"

namespace nancast::program {

/// One captured launch. Its elements are its threads, and only the emulator can run it.
class CaptureSubject final : public Subject {
public:
    /// The run and the code must outlive it.
    CaptureSubject(const ProgramRun& run, std::shared_ptr<const SavedCapture> capture,
                   const KernelCode& code);

    std::shared_ptr<const Code> code(const Scope& scope) const override;
    Workload workload(const Scope& scope, const Executor& executor) const override;
    bool has_users_code() const override { return code_.debug != nullptr; }
    ptx::Conventions conventions(const Code& code) const override;
    std::optional<NamedInput> input(const Replayed& replay, ptx::EventId event,
                                    const Number& value) const override;

    std::string typed_name(size_t buffer, uint64_t offset) const override;

    Scope scope() const { return {run.program.variant}; }
    /// With the launch's number in the program.
    Thread thread(size_t number) const;
    /// "color", or "the buffer from tracer.cu:40".
    const std::string& name_of(const CapturedMemory& memory) const;
    /// That of the argument which points nearest below one of its bytes, since an allocator may put
    /// many arrays into one buffer. Else the buffer's.
    std::string array_name(const CapturedMemory& memory, uint64_t offset) const;
    /// The numbers in one element of a buffer, as its parameter's type has them; none if that is
    /// not known.
    std::vector<ptx::Scalar> declared_element(const CapturedMemory& memory) const;
    /// The `value_name` of one of its bytes.
    std::string name_of(const CapturedMemory& memory, uint64_t offset) const;

    const ProgramRun& run;
    const std::shared_ptr<const SavedCapture> capture;

    std::vector<uint64_t> blocks;      ///< Those to run, by rising number; empty for all.
    uint64_t step_limit = 1ULL << 32;  ///< For a warp of the kernel as it ran.
    /// Whether replays must agree with what the device left, or only with the emulator.
    bool has_results;

private:
    /// An argument, or a part of one, that points into a buffer.
    struct Pointer {
        std::string name;
        const ptx::Declaration* parameter;  ///< Null without debug information.
        int64_t at;                         ///< Its byte in the parameter.
    };
    struct Naming {
        std::string name;
        std::map<uint64_t, Pointer> pointers;  ///< By the offsets that they point to.
    };

    std::map<uint64_t, Pointer> pointers_into(const CapturedMemory& memory) const;
    std::string find_name(const CapturedMemory& memory,
                          const std::map<uint64_t, Pointer>& pointers) const;
    const std::pair<const uint64_t, Pointer>* pointer_below(size_t buffer, uint64_t offset) const;
    std::span<const uint32_t> word_writers(const CapturedMemory& memory) const;

    const KernelCode& code_;
    std::vector<Naming> names_;
    mutable std::map<uint64_t, std::vector<uint32_t>> word_writers_;  ///< By address.
    mutable std::mutex mutex_;
};

}  // namespace nancast::program
