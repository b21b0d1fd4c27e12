#include "program/kernel_code.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "ptx/contraction.h"
#include "ptx/debug/inlining.h"
#include "ptx/debug/listing.h"
#include "ptx/debug/typed_copies.h"
#include "ptx/link.h"

namespace nancast::program {
namespace {

/// Equal for captures that can share their code.
std::string label_of(const Capture& capture) {
    std::string text = capture.kernel;
    for (const std::string& file : capture.unit_files) text += " " + file;
    for (const auto* values : {&capture.bindings.variables, &capture.bindings.functions}) {
        for (const auto& [name, value] : *values) text += fmt::format(" {}={}", name, value);
    }
    return content_hash(text);
}

bool has_lines(const ptx::Module& module, const std::string& kernel) {
    const uint32_t index = module.find_function(kernel);
    if (index == ptx::no_index || module.functions[index].body.empty()) return false;
    const uint32_t location = module.functions[index].body[0].location;
    const auto file = location == ptx::no_index
                          ? module.files.end()
                          : module.files.find(module.locations[location].file);
    return file == module.files.end() || !ptx::is_listing(file->second);
}

bool has_users_lines(const Code& code) {
    const ptx::Module& module = *code.rewritten;
    std::set<uint32_t> users;
    for (const auto& [number, name] : module.files) {
        if (!ptx::is_listing(name) && code.source.owner_of(name) == FileOwner::user)
            users.insert(number);
    }
    for (const ptx::Function& function : module.functions) {
        for (const ptx::Instruction& instruction : function.body) {
            for (uint32_t i = instruction.location; i != ptx::no_index;
                 i = module.locations[i].inlined_at) {
                if (users.contains(module.locations[i].file)) return true;
            }
        }
    }
    return false;
}

/// How many of one's functions, variables and files the other has.
size_t likeness(const ptx::Module& a, const ptx::Module& b) {
    size_t shared = 0;
    for (const ptx::Function& function : a.functions)
        shared += function.is_kernel && b.find_function(function.name) != ptx::no_index;
    for (const ptx::Variable& variable : a.variables)
        shared += b.find_variable(variable.name) != ptx::no_index;
    for (const auto& file : a.files) {
        shared += std::ranges::any_of(
            b.files, [&](const auto& other) { return other.second == file.second; });
    }
    return shared;
}

}  // namespace

ProgramCode::Linked& ProgramCode::link(const std::vector<Code>& units) {
    std::string key;
    for (const Code& unit : units) key += unit.key;
    if (const auto known = linked_.find(key); known != linked_.end()) return known->second;
    Code identity = code_of(run_.files, key);
    std::vector<ptx::Module> modules;
    for (const Code& unit : units) {
        modules.push_back(*unit.module());
        identity.warnings.insert(identity.warnings.end(), unit.warnings.begin(),
                                 unit.warnings.end());
    }
    ptx::Module module = ptx::link(std::move(modules));
    ptx::contract(module);
    if (auto listings = ptx::add_listings(module); !listings.empty()) {
        ProgramFiles& files = *identity.source.program;
        listings.insert(files.texts->begin(), files.texts->end());
        files.texts = std::make_shared<const ProgramFiles::Texts>(std::move(listings));
    }
    return linked_.emplace(key, Linked{units, std::move(identity), std::move(module)})
        .first->second;
}

ProgramCode::Linked& ProgramCode::own_unit(const SavedCapture& capture) {
    std::vector<Code> units;
    units.reserve(capture.unit_files.size());
    for (const std::string& file : capture.unit_files)
        units.push_back(code_of(run_.files, read_file(capture.folder / file)));
    return link(units);
}

const KernelCode& ProgramCode::without_debug(const SavedCapture& capture) {
    const std::string label = label_of(capture);
    if (const auto known = kernels_.find(label); known != kernels_.end()) return known->second;
    const Linked& linked = own_unit(capture);
    ptx::Module module = linked.module;
    // Under -G this must wait until the debug information has been read.
    if (!module.is_debug()) ptx::keep_only(module, capture.kernel);
    KernelCode code;
    code.has_lines = has_lines(module, capture.kernel);
    for (const std::string& name : ptx::names_used_by(module, capture.kernel)) {
        if (std::ranges::count(capture.constants, name, &CapturedConstant::name) > 0)
            code.constants.push_back(name);
    }
    ptx::bind(module, capture.bindings);
    code.own = linked.identity.rewrite(std::move(module), label);
    return kernels_.emplace(label, std::move(code)).first->second;
}

const KernelCode& ProgramCode::of(const SavedCapture& capture) {
    without_debug(capture);
    KernelCode& code = kernels_.at(label_of(capture));
    if (code.debug || !code.no_debug_reason.empty() || !has_users_lines(*code.own)) return code;
    try {
        add_debug(code, capture, run_.program.variant);
        Variant shadowed = run_.program.variant;
        shadowed.is_shadowed = true;
        if (run_.program.tolerance && !run_.saved) code.shadowed = bound_as(shadowed, capture);
    } catch (const Error& error) {
        if (code.debug) return code;
        const std::string_view message = error.what();
        code.no_debug_reason = message.substr(0, message.find('\n'));
    }
    return code;
}

KernelCode ProgramCode::rebuilt(const SavedCapture& capture, const Variant& variant) {
    KernelCode code = of(capture);
    if (code.debug) add_debug(code, capture, variant);
    if (variant.debug && code.debug) return code;
    code.own = bound_as(variant, capture);
    return code;
}

std::shared_ptr<const Code> ProgramCode::bound_as(const Variant& variant,
                                                  const SavedCapture& capture) {
    const Linked& linked = unit_for(variant, capture);
    ptx::Module module = linked.module;
    if (!module.is_debug()) ptx::keep_only(module, capture.kernel);
    ptx::bind(module, capture.bindings);
    return linked.identity.rewrite(std::move(module), label_of(capture));
}

ProgramCode::Linked& ProgramCode::unit_for(const Variant& variant, const SavedCapture& capture) {
    const std::vector<Code> units = run_.units(variant, capture);
    const ptx::Module& own = own_unit(capture).module;
    if (capture.unit_files.size() > 1) return link(units);
    // Several files may each have a kernel of this name.
    Linked* best = nullptr;
    for (const Code& unit : units) {
        Linked& candidate = link({unit});
        if (candidate.module.find_function(capture.kernel) != ptx::no_index &&
            (!best || likeness(own, candidate.module) > likeness(own, best->module)))
            best = &candidate;
    }
    if (best == nullptr) fail("another build of the program has no such kernel");
    return *best;
}

void ProgramCode::add_debug(KernelCode& code, const SavedCapture& capture, const Variant& variant) {
    const bool ran_under_debug = variant == run_.program.variant && code.own->rewritten->is_debug();
    const bool is_own = variant.debug || ran_under_debug;
    Linked& linked = ran_under_debug ? own_unit(capture) : unit_for(under_debug(variant), capture);
    const uint32_t kernel = linked.module.find_function(capture.kernel);
    if (kernel == ptx::no_index) fail("the -G build has no such kernel");
    ptx::Module module = linked.module;
    if (!linked.debug_info) {
        linked.debug_info.emplace(module);
        module = linked.module;
    }
    type_copies(module, *linked.debug_info);
    ptx::bind(module, capture.bindings);
    code.debug = linked.identity.rewrite(std::move(module), label_of(capture));
    if (is_own) code.own = code.debug;
    code.debug_units = linked.units;
    code.parameters.clear();
    code.debug_info = &*linked.debug_info;
    while (const ptx::Declaration* parameter =
               code.debug_info->parameter(kernel, code.parameters.size()))
        code.parameters.push_back(*parameter);
    // An unnamed parameter may be left out, which would shift the others.
    if (code.parameters.size() != capture.arguments.size()) code.parameters.clear();
}

}  // namespace nancast::program
