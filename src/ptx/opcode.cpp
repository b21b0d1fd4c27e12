#include "ptx/opcode.h"

#include <algorithm>
#include <optional>

#include "base/text.h"

namespace nancast::ptx {
namespace {

/// The names of an enum's values, in their order.
template <class Enum>
class Names {
public:
    explicit Names(std::string_view words) : names_(split(words, ' ')) {}

    std::optional<Enum> find(std::string_view name) const {
        const auto found = std::ranges::find(names_, name);
        if (found == names_.end()) return std::nullopt;
        return static_cast<Enum>(found - names_.begin());
    }

    std::string_view operator[](Enum value) const { return names_[static_cast<size_t>(value)]; }

private:
    std::vector<std::string_view> names_;
};

struct Vocabulary {
    Names<Type> types{
        "? pred b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 f16x2 bf16x2 f32 f64"};
    Names<Space> spaces{"generic global local shared const param"};
    Names<Op> ops{
        "? ? ? add sub mul mad fma div rem abs neg min max copysign "
        "rcp sqrt rsqrt sin cos lg2 ex2 tanh "
        "addc subc madc mul24 mad24 sad dp2a dp4a popc clz bfind fns brev bfe bfi bmsk szext prmt "
        "and or xor not cnot lop3 shl shr shf set setp selp slct testp mov cvt cvta isspacep "
        "ld ldu st atom red tex tld4 txq suld sust suq prefetch membar fence nanosleep "
        "bra brx call ret exit trap bar barrier shfl vote match redux activemask"};
    Names<Rounding> roundings{"? rn rz rm rp"};
    Names<Rounding> integral_roundings{"? rni rzi rmi rpi"};
    Names<Compare> compares{"? eq ne lt le gt ge equ neu ltu leu gtu geu num nan"};
    Names<Compare> unsigned_compares{"? ? ? lo ls hi hs"};
    Names<Flag> flags{
        "ftz sat approx full lo hi wide cc uni to NaN shiftamt l r wrap clamp "
        "sync warp red up down bfly idx all any ballot "
        "finite infinite number notanumber normal subnormal "
        "add min max inc dec cas exch and or xor popc volatile relu satfinite arrive "
        "L2::cache_hint"};
    Names<int> orders{"relaxed acquire release"};
    /// Caching and scope: these change no value.
    Names<int> hints{
        "nc ca cg cs lu cv wb wt weak mmio acq_rel sc cta cluster gpu gl sys aligned "
        "noftz L1 L2 L2::64B L2::128B L2::256B L1::evict_normal L1::evict_first L1::evict_last "
        "L1::evict_unchanged L1::no_allocate L2::evict_normal L2::evict_first L2::evict_last"};
};

const Vocabulary& vocabulary() {
    static const Vocabulary words;
    return words;
}

void read_modifier(Opcode& opcode, std::string_view word) {
    const Vocabulary& words = vocabulary();
    const auto set_flag = [&](Flag flag) { opcode.flags |= 1ULL << static_cast<int>(flag); };
    const bool compares = opcode.op == Op::set || opcode.op == Op::setp;
    if (const Type type = type_named(word); type != Type::none) {
        if (opcode.type == Type::none) opcode.type = type;
        opcode.source_type = type;
    } else if (const Space space = space_named(word); space != Space::generic) {
        opcode.space = space;
    } else if (const auto rounding = words.roundings.find(word)) {
        opcode.rounding = *rounding;
    } else if (const auto compare = words.compares.find(word); compare && compares) {
        opcode.compare = *compare;
    } else if (const auto alias = words.unsigned_compares.find(word); alias && compares) {
        opcode.compare = *alias;
    } else if (word == "v2" || word == "v4" || word == "v8") {
        opcode.elements = static_cast<uint8_t>(word[1] - '0');
    } else if (const auto integral = words.integral_roundings.find(word)) {
        opcode.rounding = *integral;
        set_flag(Flag::integral);
    } else if (const auto flag = words.flags.find(word)) {
        set_flag(*flag);
    } else if (words.orders.find(word)) {
        set_flag(Flag::ordered);
    } else if (!words.hints.find(word) && !uses_texture(opcode.op)) {
        set_flag(Flag::unknown);
    }
}

}  // namespace

Opcode::Opcode(std::string_view mnemonic) : text(mnemonic) {
    const std::vector<std::string_view> words = split(mnemonic, '.');
    op = vocabulary().ops.find(words[0]).value_or(Op::unknown);
    for (size_t i = 1; i < words.size(); ++i) read_modifier(*this, words[i]);
    const bool takes_two_types =
        op == Op::cvt || op == Op::set || op == Op::slct || op == Op::dp2a || op == Op::dp4a;
    const bool clamps = has(Flag::relu) || has(Flag::satfinite);
    const bool is_modelled = op != Op::unknown && !has(Flag::unknown) && type != Type::b128 &&
                             (type == source_type || takes_two_types) &&
                             (!clamps || is_narrow_float(type));
    if (op < Op::ld && !is_modelled) make_unknown();
}

void Opcode::make_unknown() {
    Opcode unknown;
    unknown.text = std::move(text);
    unknown.flags = 1ULL << static_cast<int>(Flag::unknown);
    *this = std::move(unknown);
}

Type type_named(std::string_view name) {
    return vocabulary().types.find(name).value_or(Type::none);
}

Space space_named(std::string_view name) {
    if (name == "shared::cta") return Space::shared;
    if (name == "param::entry" || name == "param::func") return Space::param;
    return vocabulary().spaces.find(name).value_or(Space::generic);
}

std::string_view name_of(Type type) {
    return vocabulary().types[type];
}

std::string_view name_of(Space space) {
    return vocabulary().spaces[space];
}

}  // namespace nancast::ptx
