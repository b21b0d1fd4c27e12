#include "program/subject.h"

#include <algorithm>
#include <cstring>

#include "base/demangle.h"
#include "base/error.h"
#include "program/capture/stamps.h"

namespace nancast::program {
namespace {

/// How many more instructions a patched -G build may take.
constexpr uint64_t debug_slowdown = 64;

/// The innermost line may be that of a helper which every buffer goes through.
std::string places_text(std::span<const HostLine> lines) {
    if (lines.empty()) return "";
    const std::string first = fmt::format("{}:{}", lines[0].file, lines[0].line);
    return lines.size() == 1 ? first
                             : fmt::format("{} (via {}:{})", first, lines[1].file, lines[1].line);
}

/// A capture from elsewhere may have any arguments, and the emulator reads each to its parameter's
/// size.
void require_fitting_arguments(const Capture& capture, const ptx::Module& module) {
    const uint32_t index = module.find_function(capture.kernel);
    if (index == ptx::no_index) fail("launch {} has no code for its kernel", capture.launch);
    const ptx::Function& kernel = module.functions[index];
    const auto fits = [&](const std::vector<uint8_t>& argument, uint32_t parameter) {
        return argument.size() == kernel.variables[parameter].size();
    };
    if (!std::ranges::equal(capture.arguments, kernel.parameters, fits))
        fail("the arguments of launch {} don't fit its kernel", capture.launch);
}

}  // namespace

CaptureSubject::CaptureSubject(const ProgramRun& of, std::shared_ptr<const SavedCapture> saved,
                               const KernelCode& code)
    : run(of),
      capture(std::move(saved)),
      has_results(capture->end == Capture::End::finished),
      code_(code) {
    require_fitting_arguments(*capture, *code.own->rewritten);
    if (code.debug) require_fitting_arguments(*capture, *code.debug->rewritten);
    for (const CapturedMemory& memory : capture->memory) {
        std::map<uint64_t, Pointer> pointers = pointers_into(memory);
        std::string name = find_name(memory, pointers);
        names_.push_back({std::move(name), std::move(pointers)});
    }
}

std::map<uint64_t, CaptureSubject::Pointer> CaptureSubject::pointers_into(
    const CapturedMemory& memory) const {
    std::map<uint64_t, Pointer> pointers;
    if (!memory.variable.empty() || memory.is_heap) return pointers;
    for (size_t i = 0; i < capture->arguments.size(); ++i) {
        const std::vector<uint8_t>& bytes = capture->arguments[i];
        const bool is_named = i < code_.parameters.size() && !code_.parameters[i].name.empty();
        const ptx::Declaration* parameter = is_named ? &code_.parameters[i] : nullptr;
        for (size_t at = 0; at + sizeof memory.address <= bytes.size();
             at += sizeof memory.address) {
            uint64_t address = 0;
            std::memcpy(&address, &bytes[at], sizeof address);
            if (address - memory.address >= memory.before.size) continue;
            const std::string name =
                parameter ? code_.debug_info->part_name(*parameter, int64_t(at))
                : at == 0 ? fmt::format("argument {}", i)
                          : fmt::format("the pointer at byte {} of argument {}", at, i);
            pointers.try_emplace(address - memory.address, Pointer{name, parameter, int64_t(at)});
        }
    }
    return pointers;
}

std::string CaptureSubject::find_name(const CapturedMemory& memory,
                                      const std::map<uint64_t, Pointer>& pointers) const {
    if (!memory.variable.empty()) return demangled(memory.variable);
    if (memory.is_heap) return "the device heap";
    const std::string place = places_text(run.lines_of(memory.site));
    if (memory.is_freed) return "the buffer that was freed" + (place.empty() ? "" : " at " + place);
    if (pointers.contains(0) && (pointers.at(0).parameter || place.empty()))
        return pointers.at(0).name;
    return place.empty() ? "a buffer" : "the buffer from " + place;
}

const std::pair<const uint64_t, CaptureSubject::Pointer>* CaptureSubject::pointer_below(
    size_t buffer, uint64_t offset) const {
    const std::map<uint64_t, Pointer>& pointers = names_[buffer].pointers;
    const auto after = pointers.upper_bound(offset);
    return after == pointers.begin() ? nullptr : &*std::prev(after);
}

std::string CaptureSubject::array_name(const CapturedMemory& memory, uint64_t offset) const {
    const auto* pointer =
        pointer_below(static_cast<size_t>(&memory - capture->memory.data()), offset);
    return pointer ? pointer->second.name : name_of(memory);
}

const std::string& CaptureSubject::name_of(const CapturedMemory& memory) const {
    return names_[static_cast<size_t>(&memory - capture->memory.data())].name;
}

std::string CaptureSubject::name_of(const CapturedMemory& memory, uint64_t offset) const {
    return value_name(static_cast<size_t>(&memory - capture->memory.data()), name_of(memory),
                      offset);
}

std::string CaptureSubject::typed_name(size_t buffer, uint64_t offset) const {
    const ptx::DebugInfo* const debug = code_.debug_info;
    if (const auto* below = pointer_below(buffer, offset)) {
        const auto& [start, pointer] = *below;
        const std::string typed =
            pointer.parameter ? debug->pointee_name(*pointer.parameter, pointer.at, offset - start)
                              : "";
        return typed.empty()
                   ? fmt::format("the value at byte {} of {}", offset - start, pointer.name)
                   : typed;
    }
    const ptx::Declaration* variable =
        debug ? debug->at(capture->memory[buffer].variable, offset) : nullptr;
    return variable ? debug->part_name(*variable, int64_t(offset)) : "";
}

std::vector<ptx::Scalar> CaptureSubject::declared_element(const CapturedMemory& memory) const {
    const auto* below = pointer_below(size_t(&memory - capture->memory.data()), 0);
    if (below == nullptr || below->second.parameter == nullptr) return {};
    constexpr uint64_t largest_element = 4096;
    const ptx::DebugInfo& debug = *code_.debug_info;
    for (const ptx::Scalar& part : debug.scalars_of(below->second.parameter->type)) {
        if (int64_t(part.offset) == below->second.at && part.pointee != ptx::no_index &&
            debug.size_of_type(part.pointee) <= largest_element)
            return debug.scalars_of(part.pointee);
    }
    return {};
}

Thread CaptureSubject::thread(size_t number) const {
    const uint64_t size = volume(capture->block);
    return {capture->launch,
            {spatial_index(number / size, capture->grid),
             spatial_index(number % size, capture->block)}};
}

std::shared_ptr<const Code> CaptureSubject::code(const Scope& scope) const {
    if (scope.variant.is_shadowed && code_.shadowed) return code_.shadowed;
    return scope.variant.debug && code_.debug ? code_.debug : code_.own;
}

ptx::Conventions CaptureSubject::conventions(const Code& code) const {
    ptx::Conventions conventions = Subject::conventions(code);
    conventions.only_kernel = capture->kernel;
    return conventions;
}

std::span<const uint32_t> CaptureSubject::word_writers(const CapturedMemory& memory) const {
    const std::lock_guard lock(mutex_);
    const auto [found, is_new] = word_writers_.try_emplace(memory.address);
    std::vector<uint32_t>& writers = found->second;
    const auto before = capture->view<uint32_t>(memory.stamps_before);
    if (!is_new || std::ranges::find(before, stamp::unwritten) == before.end()) return writers;
    // Without the stamps after it, there is no telling what another block wrote first.
    if (capture->end != Capture::End::finished && volume(capture->grid) > 1) return writers;
    const auto after = capture->view<uint32_t>(memory.stamps_after);
    const auto block_size = static_cast<uint32_t>(volume(capture->block));
    writers.resize(before.size(), Buffer::written);
    for (size_t i = 0; i < before.size(); ++i) {
        if (before[i] != stamp::unwritten) continue;
        const std::optional<uint32_t> writer = capture->thread_with(after[i]);
        writers[i] = writer ? *writer / block_size + 1 : Buffer::never_written;
    }
    return writers;
}

Workload CaptureSubject::workload(const Scope& scope, const Executor& /*executor*/) const {
    Workload workload{code(scope)};
    for (const CapturedMemory& memory : capture->memory) {
        workload.add({.name = name_of(memory),
                      .kind = Buffer::Kind::copied,
                      .size = memory.before.size,
                      .data = capture->view(memory.before).data(),
                      .address = memory.address,
                      .file = capture->data.descriptor(),
                      .file_offset = memory.before.offset,
                      .result = has_results ? capture->view(memory.after).data() : nullptr,
                      .word_writers =
                          has_users_code() ? word_writers(memory) : std::span<const uint32_t>()});
    }
    Launch& launch =
        workload.launches.emplace_back(Launch{capture->kernel, capture->grid, capture->block});
    const auto value_of = [](std::span<const std::byte> bytes) {
        return Value{{bytes.begin(), bytes.end()}, {}};
    };
    for (const std::vector<uint8_t>& argument : capture->arguments)
        launch.arguments.push_back(value_of(std::as_bytes(std::span(argument))));
    for (const CapturedConstant& constant : capture->constants) {
        if (workload.code->rewritten->find_variable(constant.name) != ptx::no_index)
            launch.variables.push_back({constant.name, value_of(capture->view(constant.bytes))});
    }
    launch.dynamic_shared_bytes = capture->dynamic_shared_bytes;
    launch.textures = capture->textures;
    launch.blocks = blocks;
    const bool is_slower = scope.variant.debug && !run.program.variant.debug;
    workload.step_limit = step_limit * (is_slower ? debug_slowdown : 1);
    workload.timeout = scope.timeout;
    return workload;
}

std::optional<NamedInput> CaptureSubject::input(const Replayed& replay, ptx::EventId id,
                                                const Number& value) const {
    const ptx::Event& event = replay.history.events[id];
    if (event.kind != ptx::Event::Kind::input) return std::nullopt;
    auto [space, address, size] = event.memory;
    for (size_t i = 0; i < replay.history.kernel_parameters.size() && space == ptx::Space::param;
         ++i) {
        const ptx::Extent& parameter = replay.history.kernel_parameters[i];
        if (address - parameter.address >= parameter.size) continue;
        const std::string name =
            i < code_.parameters.size() && !code_.parameters[i].name.empty()
                ? code_.debug_info->part_name(code_.parameters[i],
                                              int64_t(address - parameter.address))
                : "";
        return NamedInput{
            fmt::format("{} is {}",
                        name.empty() ? fmt::format("argument {}", i) : "the argument " + name,
                        value.decimal()),
            {value}};
    }
    if (space == ptx::Space::constant) {
        const auto [name, offset] =
            ptx::constant_variable_at(*code(replay.scope)->rewritten, address);
        const auto constant = std::ranges::find(capture->memory, name, &CapturedMemory::variable);
        if (name.empty() || constant == capture->memory.end()) return std::nullopt;
        address = constant->address + offset;
    }
    const CapturedMemory* memory =
        space == ptx::Space::param ? nullptr : capture->memory_at(address);
    if (memory == nullptr) return std::nullopt;
    const std::string element = name_of(*memory, address - memory->address);
    NamedInput named{fmt::format("{} is {}", element, value.decimal()), {value}};
    named.address = address;
    return named;
}

}  // namespace nancast::program
