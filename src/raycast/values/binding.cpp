#include "raycast/values/binding.h"

#include <algorithm>

#include "base/demangle.h"
#include "base/error.h"
#include "base/recent.h"
#include "base/text.h"
#include "ptx/debug/inlining.h"
#include "ptx/variable_uses.h"
#include "raycast/code/kernel_code.h"

namespace nancast {
namespace {

/// A larger variable would take gigabytes to describe.
constexpr uint64_t largest_variable = 64 << 20;

/// Without the namespaces that a compiler makes up for what is private to a file.
std::string source_name(const std::string& symbol) {
    std::vector<std::string> parts;
    const std::string name = demangled(symbol);
    for (const std::string_view part : split(name, ':')) {
        if (!part.empty() && !part.starts_with("_INTERNAL_") && !part.starts_with("(anonymous"))
            parts.emplace_back(part);
    }
    return join(parts, "::");
}

bool is_users_variable(const std::string& symbol) {
    const std::string name = source_name(symbol);
    return !name.starts_with("nancast") && !name.starts_with('_') && !name.starts_with('$');
}

class ValueBinder {
public:
    ValueBinder(const Code& code, const ptx::DebugInfo& types) : types_(types) {
        for (const auto& [symbol, has_initialiser] : code.outline.variables) {
            const ptx::Declaration* declared = types.at(symbol, 0);
            const auto file =
                declared ? code.module()->files.find(declared->file) : code.module()->files.end();
            if (file != code.module()->files.end() &&
                code.source.owner_of(file->second) == FileOwner::user)
                variables_[source_name(symbol)] = *declared;
        }
    }

    BoundValue bind(const GivenValue& given) const {
        const size_t end = std::min(given.name.find_first_of(".["), given.name.size());
        const auto& [variable, declaration] = find_variable(given.name.substr(0, end));
        if (declaration.size > largest_variable) fail("it is over 64 MB; make it a pointer");
        std::vector<ptx::Scalar> scalars = scalars_in(declaration, given.name.substr(end));
        if (scalars[0].is_const)
            fail("it is const, so the compiler may have put its value in the code");

        BoundValue bound{&given, variable, scalars[0].offset};
        bound.declaration = declaration;
        const ptx::Scalar first = scalars[0];
        bound.is_indirect = scalars.size() == 1 && is_handle(first);
        if (!bound.is_indirect) {
            require_numbers(scalars, declaration);
            const uint64_t end_of_last = scalars.back().offset + size_of(scalars.back().type);
            for (ptx::Scalar& scalar : scalars) scalar.offset -= first.offset;
            bound.type = {scalars, (end == given.name.size() ? declaration.size : end_of_last) -
                                       first.offset};
        } else if (first.kind == ptx::Scalar::Kind::pointer) {
            bound.type = {types_.scalars_of(first.pointee), types_.size_of_type(first.pointee)};
            if (std::ranges::any_of(bound.type.scalars, is_handle))
                fail("what it points to has pointers of its own, which no file can give");
        }
        bound.bytes = bound.is_indirect && first.kind == ptx::Scalar::Kind::texture
                          ? encode_texture(given, bound.texture.emplace())
                          : encode_elements(given, bound.type, bound.is_indirect);
        return bound;
    }

private:
    using Variables = std::map<std::string, ptx::Declaration>;

    static bool is_handle(const ptx::Scalar& scalar) {
        return scalar.kind == ptx::Scalar::Kind::pointer ||
               scalar.kind == ptx::Scalar::Kind::texture;
    }

    /// Its namespaces may be left out, if only one variable has the name.
    const Variables::value_type& find_variable(const std::string& name) const {
        if (const auto exact = variables_.find(name); exact != variables_.end()) return *exact;
        std::vector<std::string> all, fitting;
        for (const auto& variable : variables_) {
            all.push_back(variable.first);
            if (variable.first.ends_with("::" + name)) fitting.push_back(variable.first);
        }
        if (fitting.size() == 1) return *variables_.find(fitting[0]);
        if (!fitting.empty()) fail("it may mean any of {}", join(fitting, ", "));
        fail("the kernel has no such __constant__ or __device__ variable{}",
             all.empty() ? "" : "; it has " + join(all, ", "));
    }

    /// `path` is empty for the whole variable, or a part of it: ".lights[1]".
    std::vector<ptx::Scalar> scalars_in(const ptx::Declaration& variable,
                                        std::string_view path) const {
        std::vector<ptx::Scalar> scalars = types_.scalars_of(variable.type);
        std::erase_if(scalars, [&](const ptx::Scalar& scalar) {
            if (path.empty()) return false;
            const std::string own =
                types_.part_name(variable, int64_t(scalar.offset)).substr(variable.name.size());
            return !own.starts_with(path) || (own.size() > path.size() &&
                                              own.find_first_of(".[", path.size()) != path.size());
        });
        if (scalars.empty()) fail("{} has no such part", variable.name);
        return scalars;
    }

    void require_numbers(const std::vector<ptx::Scalar>& scalars,
                         const ptx::Declaration& variable) const {
        const auto handle = std::ranges::find_if(scalars, is_handle);
        if (handle == scalars.end()) return;
        fail("it has a pointer or a texture among its parts, so set each by its name, such as {}",
             types_.part_name(variable, int64_t(handle->offset)));
    }

    const ptx::DebugInfo& types_;
    Variables variables_;
};

std::shared_ptr<const BoundValues> bind_afresh(Job job) {
    job.variant = {.debug = true};
    job.samples = 1;
    const auto code = compile_kernel(job, Entry::user_only, Stage::ptx);
    ptx::Module module = *code->module();
    auto bound = std::make_shared<BoundValues>(BoundValues{job.values, ptx::DebugInfo(module), {}});
    const ValueBinder binder(*code, bound->types);
    for (const GivenValue& given : *job.values) {
        try {
            bound->values.push_back(binder.bind(given));
        } catch (const Error& error) {
            fail("--set {}: {}", given.name, error.what());
        }
    }
    return bound;
}

bool gives_floats(const ptx::Texture& texture) {
    return texture.normalised_reads || texture.format == ptx::Texture::Format::floating;
}

bool has_fetch_for(const ptx::Module& module, const ptx::Texture& texture) {
    return std::ranges::any_of(module.functions, [&](const ptx::Function& function) {
        return std::ranges::any_of(function.body, [&](const ptx::Instruction& fetch) {
            return ptx::uses_texture(fetch.op) && is_float(fetch.type) == gives_floats(texture);
        });
    });
}

/// `offset` is into the value's bytes.
NamedInput named_part(const BoundValues& all, const BoundValue& bound, size_t offset,
                      const Number& value) {
    std::string name;
    size_t element = 0;
    if (const std::optional<ptx::Texture>& texture = bound.texture) {
        const size_t x = offset % texture->pitch / texture->texel_size(),
                     y = offset / texture->pitch;
        name = fmt::format("what {} gives at the texel {},{}", bound.given->name, x, y);
        element = y * texture->width + x;
    } else if (const std::vector<ptx::Scalar>& scalars = bound.type.scalars; scalars.empty()) {
        name = fmt::format("the value at byte {} of {}", offset, bound.given->name);
        element = offset / size_of(value.type);
    } else {
        name = bound.is_indirect
                   ? all.types.pointee_name(bound.declaration, int64_t(bound.offset), offset)
                   : all.types.part_name(bound.declaration, int64_t(bound.offset + offset));
        const auto scalar =
            std::ranges::lower_bound(scalars, offset % bound.type.size, {}, &ptx::Scalar::offset);
        element = offset / bound.type.size * scalars.size() + size_t(scalar - scalars.begin());
    }
    NamedInput input{fmt::format("{} is {}", name, value.decimal()), {value}};
    if (bound.given->file.empty()) return input;
    if (!bound.texture) input.description += fmt::format(", from element {} of the file", element);
    input.origin = {
        bound.given->name, bound.given->file, 0, std::nullopt, {"element", int64_t(element)}};
    input.fix = "Correct the value in the file. Other pixels may have read other bad ones.";
    return input;
}

}  // namespace

std::shared_ptr<const BoundValues> bind_values(const Job& job) {
    using Key = std::pair<std::shared_ptr<const void>, std::shared_ptr<const void>>;
    static Recent<Key, std::shared_ptr<const BoundValues>> recent(4);
    return recent.get({job.kernel, job.values}, [&] { return bind_afresh(job); });
}

std::string symbol_of(const Code& code, std::string_view variable) {
    for (const auto& [symbol, has_initialiser] : code.outline.variables) {
        if (source_name(symbol) == variable) return symbol;
    }
    return "";
}

void add_bound_values(const Job& job, Workload& workload) {
    if (!job.values) return;
    const std::shared_ptr<const BoundValues> all = bind_values(job);
    workload.owners.push_back(all);
    for (const BoundValue& bound : all->values) {
        const std::string symbol = symbol_of(*workload.code, bound.variable);
        if (symbol.empty()) continue;
        const std::span bytes = std::as_bytes(std::span(bound.bytes));
        const Buffer::Kind kind = bound.texture ? Buffer::Kind::input : Buffer::Kind::copied;
        const Value value =
            bound.is_indirect
                ? Value::address_of(workload.add(
                      {bound.given->name, kind, bytes.size(), bytes.data(), bound.texture}))
                : Value{{bytes.begin(), bytes.end()}, {}};
        workload.launches.back().variables.push_back({symbol, value, bound.offset, true});
    }
}

std::vector<std::string> notes_on_variables(const Job& job, const Code& code) {
    const auto may_be_unset = [](const auto& variable) {
        return !variable.second && is_users_variable(variable.first);
    };
    if (!job.values && std::ranges::none_of(code.outline.variables, may_be_unset)) return {};
    ptx::Module module = *code.module();
    ptx::keep_only(module, frame_kernel_name);
    std::vector<std::string> unset = ptx::variables_only_read(module), notes;
    if (job.values) {
        const std::set<std::string> used = ptx::names_used_by(module, frame_kernel_name);
        for (const BoundValue& bound : bind_values(job)->values) {
            const std::string symbol = symbol_of(code, bound.variable);
            std::erase(unset, symbol);
            if (bound.texture && used.contains(symbol) && !has_fetch_for(module, *bound.texture)) {
                notes.push_back(fmt::format(
                    "the kernel reads its textures as {}, so give {} {} the word integer",
                    gives_floats(*bound.texture) ? "integers" : "floats", bound.given->name,
                    gives_floats(*bound.texture) ? "an image of bytes, with"
                                                 : "its image without"));
            }
            if (!used.contains(symbol))
                notes.push_back(
                    fmt::format("--set {} changes nothing: the compiled code never reads it",
                                bound.given->name));
        }
    }
    for (const std::string& symbol : unset) {
        if (!may_be_unset(*code.outline.variables.find(symbol))) continue;
        notes.push_back(
            fmt::format("the kernel reads {0}, which is zero unless --set {0}=... fills it",
                        source_name(symbol)));
    }
    return notes;
}

std::optional<NamedInput> given_value_at(const Job& job, const Replayed& replay, uint64_t address,
                                         const Number& value) {
    const auto holds_it = [&](const ptx::Buffer& buffer) {
        return address - buffer.device_address() < buffer.size;
    };
    const auto memory = std::ranges::find_if(replay.memory, holds_it);
    if (memory == replay.memory.end()) return std::nullopt;
    const size_t offset = address - memory->device_address();
    const bool is_variable = memory->data == nullptr;
    const std::shared_ptr<const BoundValues> all =
        job.values ? bind_values(job) : std::make_shared<const BoundValues>();
    // Of two values for one place, the later holds.
    for (auto bound = all->values.rbegin(); bound != all->values.rend(); ++bound) {
        const size_t own = is_variable ? offset - bound->offset : offset;
        if (bound->is_indirect != is_variable && own < bound->bytes.size() &&
            (is_variable ? source_name(memory->name) == bound->variable
                         : memory->name == bound->given->name))
            return named_part(*all, *bound, own, value);
    }
    if (!is_variable || !is_users_variable(memory->name)) return std::nullopt;
    return NamedInput{
        fmt::format("a value read from {} is {}", source_name(memory->name), value.decimal()),
        {value}};
}

}  // namespace nancast
