#include "machine/error.hpp"
#include "mcs51/address.hpp"
#include "program/mcs51/sdcc.hpp"
#include "program/text.hpp"
#include "program/variables/mcs51_catalogue.hpp"

#include <algorithm>

// The types and variables of SDCC's .cdb file, which gives an enum as an integer and knows no typedef.

namespace everycycle::analyzer::variables {
namespace {

/// The byte above the offset names the space.
constexpr Type::Pointing sdcc_generic_pointing{
    [](std::uint32_t bits) {
        return (bits & 0x80'0000) != 0 ? sim::mcs51::code_address(bits)
               : bits >> 16 == 0x40    ? sim::mcs51::idata_address(bits)
                                       : sim::mcs51::xdata_address(bits >> 16 == 0x60 ? bits & 0xFF : bits);
    },
    [](Address address) -> std::uint32_t {
        return sim::mcs51::offset_of(address) | (sim::mcs51::is_code(address)                ? 0x80'0000
                                                 : sim::mcs51::xdata_space.contains(address) ? 0
                                                                                             : 0x40'0000);
    }};

std::uint32_t decimal_in(std::string_view text) { return parse_digits(text, 10).value_or(0); }

/// "Lmain.scale$factor$1_0$3({2}SI:S),R,0,0,[r6,r7]"
struct CdbSymbol {
    explicit CdbSymbol(std::string_view text) : id{take_until(text, "(")} {
        std::string_view parts = id;
        scope = take_until(parts, "$");
        name = take_until(parts, "$");
        block = decimal_in(parts.substr(parts.rfind('$') + 1));
        take_until(text, "{");
        size = decimal_in(take_until(text, "}"));
        chain = take_until(text, ":");
        is_signed = take_until(text, ",").starts_with('S');
        space = take_until(text, ",");
        take_until(text, ",");
        const bool below = text.starts_with('-');
        const std::uint32_t distance = decimal_in(take_until(text, ",)").substr(below ? 1 : 0));
        stack_offset = below ? -distance : distance;
        registers = text;
    }

    std::string_view id, scope, name, chain, space, registers;
    std::uint32_t block = 0;
    std::uint32_t size = 0;
    std::uint32_t stack_offset = 0;
    bool is_signed = false;
};

class SdccCatalogue final : public Mcs51Catalogue {
public:
    SdccCatalogue(std::string_view content, const Program& program) {
        if (const auto found = std::ranges::find(program.symbols, "bp", &Symbol::name);
            found != program.symbols.end()) {
            frame_pointer_ = found->address;
        }
        for_each_record(content, "L:", [&](std::string_view text) { read_link(text); });
        // Twice, since a struct can hold an array of one that is listed after it.
        for (int pass = 0; pass < 2; ++pass) {
            for_each_record(content, "T:", [&](std::string_view text) { read_struct(text); });
        }
        std::map<std::string_view, std::vector<CdbSymbol>> functions;
        for_each_record(content, "S:", [&](std::string_view text) {
            if (const CdbSymbol symbol{text}; !symbol.scope.starts_with('L')) {
                read_static(symbol);
            } else if (symbol.block != 0) { // the compiler's own temporaries are in no block
                functions[symbol.scope].push_back(symbol);
            }
        });
        for (const auto& [scope, symbols] : functions) {
            read_function(scope.substr(1), symbols);
        }
    }

private:
    void for_each_record(std::string_view content, std::string_view kind, const auto& read) {
        while (!content.empty()) {
            const std::string_view line = trimmed(take_line(content));
            if (line.starts_with("M:")) {
                module_ = line.substr(2);
            } else if (line.starts_with(kind)) {
                read(line.substr(kind.size()));
            }
        }
    }

    /// "G$head$0_0$0:8", or "C$main.c$12$0_0$4:A5" for a line.
    void read_link(std::string_view text) {
        const std::string_view id = take_until(text, ":");
        const std::uint32_t value = parse_digits(text, 16).value_or(0);
        if (id.starts_with("C$")) {
            std::uint32_t& block = line_blocks_[value];
            block = std::max(block, decimal_in(id.substr(id.rfind('$') + 1)));
        } else if (!id.starts_with("A$")) {
            values_[id] = value;
            values_.emplace(id.substr(0, id.find('$', id.find('$') + 1)), value);
        }
    }

    Type& struct_named(std::string_view tag) {
        Type*& known = structs_[{module_, tag}];
        if (known == nullptr) {
            known = &add_type(
                {.kind = Type::Kind::Struct, .name = "struct " + (tag.starts_with("__0") ? "{...}" : printable(tag))});
        }
        return *known;
    }

    /// "Fmain$node[({0}S:S$next$0_0$0({3}DG,STnode:S),Z,0,0)({3}S:S$value...)]"
    void read_struct(std::string_view text) {
        take_until(text, "$");
        Type& type = struct_named(take_until(text, "["));
        named_types_.emplace(type.name, &type);
        type.members.clear();
        while (text.starts_with("({")) {
            text.remove_prefix(2);
            const std::uint32_t offset = decimal_in(take_until(text, "}"));
            const CdbSymbol symbol{text};
            Type::Member member{printable(symbol.name), type_of(symbol), offset};
            if (std::string_view bits = symbol.chain; bits.starts_with("SB")) {
                member.first_bit = decimal_in(take_until(bits, "$").substr(2));
                member.bit_count = decimal_in(bits);
            }
            type.members.push_back(std::move(member));
            type.size = std::max(type.size, offset + symbol.size);
            take_until(text, ")");
            take_until(text, ")");
        }
    }

    const Type* type_of(const CdbSymbol& symbol) {
        std::vector<std::string_view> links;
        for (std::string_view chain = symbol.chain; !chain.empty() || links.empty();) {
            links.push_back(take_until(chain, ","));
        }
        // Only the size tells a long long from an int, unless a pointer lies between.
        std::uint32_t size = symbol.size;
        for (const std::string_view link : std::span{links}.first(links.size() - 1)) {
            size = link.starts_with("DA") ? size / std::max(array_count(link), 1U) : 0;
        }
        const Type* type = base_type(links.back(), size, symbol);
        for (auto link = links.rbegin() + 1; link != links.rend(); ++link) {
            type = link->starts_with("DA") ? array_of(type, array_count(*link)) : derived_type(*link, type);
        }
        return type;
    }

    static std::uint32_t array_count(std::string_view link) {
        link.remove_prefix(2);
        return decimal_in(take_until(link, "d"));
    }

    const Type* base_type(std::string_view code, std::uint32_t size, const CdbSymbol& symbol) {
        using enum Type::Kind;
        if (code.starts_with("ST")) {
            return &struct_named(code.substr(2));
        }
        if (code == "SV" || code == "SF") {
            return &add_type(code == "SV" ? Type{Void, "void"} : Type{Float, "float", 4});
        }
        if (code.empty() || symbol.space == "H" || symbol.space == "J") {
            return &add_type({Bool, code.empty() ? "bool" : "__bit", 1});
        }
        const std::uint32_t bytes = size != 0 ? size : code == "SL" ? 4 : code == "SI" ? 2 : 1;
        // The file does not tell an unsigned char from a plain one.
        const std::string name = bytes == 1   ? (symbol.is_signed ? "signed char" : "char")
                                 : bytes == 2 ? "int"
                                              : (bytes == 4 ? "long" : "long long");
        return &add_type(
            {Integer, (symbol.is_signed || bytes == 1 ? "" : "unsigned ") + name, bytes, symbol.is_signed});
    }

    const Type* derived_type(std::string_view code, const Type* target) {
        if (code == "DF") {
            return &add_type({Type::Kind::Function, "function"});
        }
        return &add_type({.kind = Type::Kind::Pointer,
                          .size = code == "DG" ? 3U : (code == "DC" || code == "DX" ? 2U : 1U),
                          .target = target,
                          .pointing = code == "DG"                   ? sdcc_generic_pointing
                                      : code == "DC"                 ? into_code
                                      : code == "DX" || code == "DP" ? into_xdata
                                                                     : into_idata});
    }

    [[nodiscard]] std::optional<Address> address_of(const CdbSymbol& symbol) const {
        const auto value = values_.find(symbol.id);
        return value != values_.end() && !symbol.space.empty() ? mcs51::sdcc_address(symbol.space[0], value->second)
                                                               : std::nullopt;
    }

    void read_static(const CdbSymbol& symbol) {
        Variable variable{printable(symbol.name), "", std::string{module_},
                          symbol.scope == "G" ? Variable::Reach::Global : Variable::Reach::File, address_of(symbol)};
        if (variable.address && !symbol.chain.starts_with("DF")) {
            variable.locate = fixed({type_of(symbol), *variable.address});
        } else if (symbol.space == "H") {
            variable.locate = [name = variable.name](const RestingTarget&) -> Object {
                throw InputError{"SDCC's linker does not say where the __bit '" + name +
                                 "' is; its .rst file has the address, which a command takes as B:0x00"};
            };
        } else {
            return;
        }
        statics_.push_back(std::move(variable));
    }

    /// `scope` is "module.function".
    void read_function(std::string_view scope, std::span<const CdbSymbol> symbols) {
        module_ = take_until(scope, ".");
        auto linked = values_.find("F" + std::string{module_} + "$" + std::string{scope});
        linked = linked != values_.end() ? linked : values_.find("G$" + std::string{scope});
        const auto entry = linked != values_.end() ? mcs51::sdcc_address('C', linked->second) : std::nullopt;
        if (!entry) {
            return;
        }
        // Parameters are in a block before the body's, and are listed from the last to the first.
        const auto is_parameter = [body = line_blocks_[linked->second]](const CdbSymbol& each) {
            return each.block < body;
        };
        const auto first_parameter = std::find_if(symbols.rbegin(), symbols.rend(), is_parameter);
        for (const CdbSymbol& symbol : symbols) {
            const Type* type = type_of(symbol);
            const std::optional<Address> address = address_of(symbol);
            Local local{{printable(symbol.name), printable(scope), std::string{module_}, Variable::Reach::Function,
                         address,
                         address               ? fixed({type, *address})
                         : symbol.space == "B" ? on_stack(type, symbol.stack_offset, false)
                                               : fixed({type, listed_registers(symbol.registers)})},
                        {}};
            if (first_parameter != symbols.rend() && &symbol == &*first_parameter) {
                local.at_entry = fixed({type, first_argument_homes()});
            } else if (symbol.space == "B") {
                local.at_entry = on_stack(type, symbol.stack_offset, true);
            }
            add_local(*entry, std::move(local));
        }
    }

    static std::vector<ByteHome> first_argument_homes() {
        using enum ByteHome::Kind;
        std::vector<ByteHome> homes{
            {Register, 0, "DPTR"}, {Register, 1, "DPTR"}, {Register, 0, "B"}, {Register, 0, "A"}};
        std::ranges::move(in_registers(4, 4), std::back_inserter(homes));
        return homes;
    }

    /// "[r6,r7]"
    static std::vector<ByteHome> listed_registers(std::string_view list) {
        std::vector<ByteHome> homes;
        for (take_until(list, "["); list.starts_with('r');) {
            std::ranges::move(in_registers(decimal_in(take_until(list, ",]").substr(1)), 1), std::back_inserter(homes));
        }
        return homes;
    }

    /// The prologue pushes the frame pointer and then copies the stack pointer into it.
    [[nodiscard]] std::function<Object(const RestingTarget&)> on_stack(const Type* type, std::uint32_t offset,
                                                                       bool at_entry) const {
        return [=, pointer = frame_pointer_](const RestingTarget& frame) {
            auto base = static_cast<std::uint8_t>(frame.read_register("SP") + 1);
            if (!pointer) {
                throw InputError{"it is on the stack, and the linker's map is needed to find the frame"};
            }
            if (!at_entry) {
                frame.read_memory(*pointer, {&base, 1});
            }
            return Object{type, sim::mcs51::idata_address(base + offset)};
        };
    }

    std::string_view module_;
    std::optional<Address> frame_pointer_;
    /// By a symbol's whole id, and by its scope and name.
    std::map<std::string_view, std::uint32_t> values_;
    std::map<std::uint32_t, std::uint32_t> line_blocks_;
    std::map<std::pair<std::string_view, std::string_view>, Type*> structs_;
};

} // namespace

std::unique_ptr<Catalogue> read_sdcc_catalogue(std::string_view content, const Program& program) {
    return std::make_unique<SdccCatalogue>(content, program);
}

} // namespace everycycle::analyzer::variables
