#include "ptx/debug/typed_copies.h"

#include <algorithm>
#include <set>

namespace nancast::ptx {
namespace {

class CopyTyping {
public:
    CopyTyping(Module& module, uint32_t function, const DebugInfo& debug)
        : number_(function), function_(module.functions[function]), debug_(debug) {
        for (const Variable& variable : function_.variables) {
            if (variable.space == Space::local) depot_ = variable.name;
        }
        for (const Instruction& instruction : function_.body) {
            for (const uint32_t written : instruction.registers_written()) {
                const auto [known, is_first] = definitions_.emplace(written, &instruction);
                if (!is_first) known->second = nullptr;
            }
            for (const uint32_t read : instruction.registers_read()) {
                if (instruction.op != Op::st) computed_with_.insert(read);
            }
        }
    }

    void run() {
        for (const Instruction& instruction : function_.body) {
            if (instruction.type != Type::f32 ||
                (instruction.op != Op::st && instruction.op != Op::ld))
                continue;
            const std::optional<Place> place = place_of(instruction.accessed_address());
            for (size_t i = 0;
                 place && place->is_in_frame() && i < instruction.accessed_values().size(); ++i)
                frame_floats_.insert(place->offset + 4 * i);
        }
        for (Instruction& instruction : function_.body) {
            const bool moves_words = (instruction.op == Op::st || instruction.op == Op::ld) &&
                                     size_of(instruction.type) == 4 &&
                                     instruction.type != Type::f32;
            if (!moves_words || !copies_floats(instruction)) continue;
            const std::string mnemonic = instruction.text.substr(0, instruction.text.rfind('.'));
            static_cast<Opcode&>(instruction) =
                Instruction(mnemonic + ".f32", instruction.operands);
        }
    }

private:
    /// A byte of a value of that type, or of an array of them; with no type, of the stack frame.
    struct Place {
        uint32_t type;
        uint64_t offset;
        bool is_in_frame() const { return type == no_index; }
    };

    /// Null unless it is a register that one instruction alone writes.
    const Instruction* definition_of(const Operand& operand) const {
        const auto found = operand.is_reg() ? definitions_.find(operand.index) : definitions_.end();
        return found == definitions_.end() ? nullptr : found->second;
    }

    std::optional<Scalar> scalar_at(Place place) const {
        if (place.is_in_frame()) {
            const Declaration* variable = debug_.at(depot_, place.offset);
            if (variable == nullptr || variable->type == no_index) return std::nullopt;
            place = {variable->type, place.offset - variable->offset};
        }
        constexpr uint64_t largest_copied_inline = 4096;
        const uint64_t size = debug_.size_of_type(place.type);
        if (size == 0 || size > largest_copied_inline) return std::nullopt;
        const std::vector<Scalar> scalars = debug_.scalars_of(place.type);
        const auto found = std::ranges::find(scalars, place.offset % size, &Scalar::offset);
        return found == scalars.end() ? std::nullopt : std::optional(*found);
    }

    static std::optional<Place> target_of(const std::optional<Scalar>& pointer) {
        if (!pointer || pointer->pointee == no_index) return std::nullopt;
        return Place{pointer->pointee, 0};
    }

    /// An index that is not a constant is taken to step over whole elements.
    std::optional<Place> place_of(const Operand& address, int depth = 0) const {
        constexpr int deepest = 12;
        if (!address.is_reg() || depth > deepest) return std::nullopt;
        const std::string& name = function_.registers[address.index].name;
        const Instruction* made = definition_of(address);
        const Declaration* variable = debug_.in_register(number_, name);
        std::optional<Place> place;
        if (name == "%SP") {
            place = {no_index, 0};
        } else if (variable != nullptr && variable->type != no_index) {
            place = target_of(scalar_at({variable->type, 0}));
        } else if (made != nullptr && (made->op == Op::add || made->op == Op::mov)) {
            place = place_of(made->operands[1], depth + 1);
            if (place && made->op == Op::add && made->operands[2].kind == Operand::Kind::immediate)
                place->offset += made->operands[2].value;
        } else if (made != nullptr && made->op == Op::ld) {
            const std::optional<Place> holder = place_of(made->accessed_address(), depth + 1);
            if (holder) place = target_of(scalar_at(*holder));
        }
        if (place) place->offset += address.value;
        return place;
    }

    bool has_floats(const Instruction& access) const {
        const std::optional<Place> start = place_of(access.accessed_address());
        for (size_t i = 0; start && i < access.accessed_values().size(); ++i) {
            const Place place{start->type, start->offset + 4 * i};
            const std::optional<Scalar> scalar = scalar_at(place);
            // A temporary has no declaration.
            if (scalar ? scalar->type != Type::f32
                       : !place.is_in_frame() || !frame_floats_.contains(place.offset))
                return false;
        }
        return start.has_value();
    }

    /// Words that any other instruction reads are integers, whatever they lie in.
    bool copies_floats(const Instruction& access) const {
        const auto is_loaded = [&](const Operand& value) {
            const Instruction* load = definition_of(value);
            return load != nullptr && load->op == Op::ld && !computed_with_.contains(value.index) &&
                   function_.registers[value.index].type == Type::b32;
        };
        const auto is_float = [&](const Operand& value) {
            return definition_of(value)->type == Type::f32;
        };
        return std::ranges::all_of(access.accessed_values(), is_loaded) &&
               (has_floats(access) || std::ranges::all_of(access.accessed_values(), is_float));
    }

    const uint32_t number_;
    Function& function_;
    const DebugInfo& debug_;
    std::string depot_;
    std::map<uint32_t, const Instruction*> definitions_;
    std::set<uint32_t> computed_with_;
    std::set<uint64_t> frame_floats_;
};

}  // namespace

void type_copies(Module& module, const DebugInfo& debug) {
    for (uint32_t i = 0; module.is_debug() && i < module.functions.size(); ++i)
        CopyTyping(module, i, debug).run();
}

}  // namespace nancast::ptx
