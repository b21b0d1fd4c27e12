#include "programdebug/reproducer/footprint.h"

#include "base/error.h"
#include "program/capture/stamps.h"
#include "ptx/debug/inlining.h"
#include "ptx/observer.h"

namespace nancast::program {
namespace {

class ReadRecorder final : public ptx::BlockObserver, public ptx::Observer {
public:
    ptx::Observer* observer_of(uint32_t /*thread*/) override { return this; }

    void before(const ptx::Step& step) override {
        reads_texels = reads_texels || !step.texels.empty();
        if (!step.memory || step.memory->space != ptx::Space::global) return;
        const auto [space, address, size] = *step.memory;
        const bool is_store = step.instruction->op == ptx::Op::st;
        for (uint64_t word = address / 4 * 4; word < address + size; word += 4) {
            if (is_store && size >= 4) stored.insert(word);
            if (!is_store && !stored.contains(word)) read.insert(word);
        }
    }

    std::set<uint64_t> read, stored;  ///< The addresses of words.
    bool reads_texels = false;
};

}  // namespace

const CapturedMemory* pointee(const SavedCapture& capture, uint64_t pointer) {
    const CapturedMemory* inside = capture.memory_at(pointer);
    return inside ? inside : capture.memory_at(pointer - 1);
}

Footprint::Footprint(const CaptureSubject& subject, uint32_t thread) {
    const SavedCapture& capture = *subject.capture;
    const Workload workload = subject.workload(subject.scope(), emulator());
    const ptx::Module& module = *workload.code->rewritten;
    ReadRecorder recorder;
    const uint64_t size = volume(capture.block), first = thread - thread % size;
    // One trace runs all threads that cooperate. Of others it runs one, which may never end.
    const auto stop = trace(workload, {0, subject.thread(thread).id}, recorder)->stop;
    const bool is_done =
        ptx::threads_cooperate(module) || (stop && stop->kind == ptx::Stop::Kind::endless_loop);
    for (uint64_t other = first; other < first + size && !is_done; ++other) {
        recorder.stored.clear();
        trace(workload, {0, subject.thread(other).id}, recorder);
    }
    if (recorder.reads_texels)
        fail("--repro: this block uses a texture or a surface, which a reproducer can't hold");

    for (const uint64_t address : recorder.read) {
        const CapturedMemory* memory = capture.memory_at(address);
        const uint32_t writer = capture.stamp_before(address);
        if (memory && writer != stamp::unwritten && writer != stamp::initial)
            words[memory].insert(address - memory->address);
    }
    const std::set<std::string> names = ptx::names_used_by(module, capture.kernel);
    for (const CapturedConstant& constant : capture.constants) {
        if (constant.stamp != stamp::initial && names.contains(constant.name))
            constants.push_back(&constant);
    }
}

}  // namespace nancast::program
