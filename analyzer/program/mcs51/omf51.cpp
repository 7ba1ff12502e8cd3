#include "mcs51/address.hpp"
#include "program/mcs51/omf.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

// Intel's absolute object format for the 8051, with Keil's extensions, as BL51 and SDCC write it.

namespace everycycle::analyzer::mcs51 {
namespace {

class Omf51Reader final : public OmfDialect {
public:
    Omf51Reader(KeilOutline& keil, SourcePaths sources) : keil_(keil), sources_(std::move(sources)) {
        // Keil's tools always list their sources, and SDCC never does.
        keil.outline.builder.program().big_endian = !sources_.empty();
    }

    bool read(OmfRecord& record) override {
        switch (Type{record.type()}) {
        case Type::Header: read_header(record); break;
        case Type::End: return false;
        case Type::Content: read_content(record); break;
        case Type::Fixups: record.fail(unlinked_object);
        case Type::Scope: read_scope(record); break;
        case Type::Debug:
        case Type::TypedDebug: read_debug_items(record); break;
        case Type::Source: read_source(record); break;
        case Type::Banks: read_banks(record); break;
        }
        return true;
    }

private:
    enum class Type : std::uint8_t {
        Header = 0x02,
        End = 0x04,
        Content = 0x06,
        Fixups = 0x08,
        Scope = 0x10,
        Debug = 0x12,
        TypedDebug = 0x22,
        Source = 0x24,
        Banks = 0x2E,
    };
    enum class Scope : std::uint8_t { Module, Block, Procedure, ModuleEnd, BlockEnd, ProcedureEnd };
    enum class Items : std::uint8_t { Locals, Publics, Segments, Lines };
    enum class Space : std::uint8_t { Code, Xdata, Data, Idata, Bit };
    /// Added to a bank's number, as a segment and as the kind of a procedure's scope.
    static constexpr std::uint8_t first_bank = 0x10;

    static void read_header(OmfRecord& record) {
        record.name();
        constexpr std::uint8_t assembler = 0xFD;
        constexpr std::uint8_t compiler = 0xFE;
        if (const std::uint8_t producer = record.byte(); producer == assembler || producer == compiler) {
            record.fail(unlinked_object);
        }
    }

    static Address in_segment(const OmfRecord& record, unsigned segment, std::uint16_t offset) {
        if (segment != 0 && segment - first_bank >= sim::mcs51::bank_count) {
            record.fail(fmt::format("refers to segment {}, which is neither absolute nor a code bank", segment));
        }
        return segment == 0 ? sim::mcs51::code_address(offset) : sim::mcs51::bank_address(segment - first_bank, offset);
    }

    static Address read_code_address(OmfRecord& record) {
        const std::uint8_t segment = record.byte();
        return in_segment(record, segment, record.word());
    }

    void read_content(OmfRecord& record) {
        Segment segment{read_code_address(record), record.rest()};
        if (sim::mcs51::offset_of(segment.address) + segment.bytes.size() > sim::mcs51::code_space.size()) {
            record.fail("runs past the end of code space");
        }
        if (!segment.bytes.empty()) {
            keil_.add_code({segment.address, static_cast<Address>(segment.end() - 1)});
            keil_.outline.builder.program().segments.push_back(std::move(segment));
        }
    }

    void read_scope(OmfRecord& record) {
        const std::uint8_t kind = record.byte();
        const std::string_view name = record.name();
        switch (kind >= first_bank ? Scope::Procedure : Scope{kind}) {
        case Scope::Module: keil_.begin_module({.name = std::string{name}, .in_library = !sources_.empty()}); break;
        case Scope::ModuleEnd: keil_.end_module(); break;
        case Scope::Procedure: keil_.begin_procedure(name, std::nullopt); break;
        case Scope::Block: keil_.begin_inner_block(); break;
        case Scope::BlockEnd:
        case Scope::ProcedureEnd: keil_.end_block(); break;
        }
    }

    /// The compiler writes the name in upper case and without its folder.
    void read_source(OmfRecord& record) {
        record.take(3);
        const std::string name = normal_path(record.name());
        const auto spelled = sources_.find(lower_case(base_name(name)));
        keil_.module().path = spelled != sources_.end() ? spelled->second : name;
        keil_.module().in_library = false;
    }

    /// Calls between banks go through a table of stubs, which has no symbol.
    void read_banks(OmfRecord& record) {
        record.take(10);
        const Address table = sim::mcs51::code_address(record.word());
        if (record.word() != 0) {
            keil_.outline.labels.push_back(
                {.linker_name = "?BANK?SELECT", .address = table, .kind = Outline::Label::Kind::Public});
        }
    }

    void read_debug_items(OmfRecord& record) {
        const Items items{record.byte()};
        while (record.has_more() && items == Items::Lines) {
            const Address address = read_code_address(record);
            keil_.add_line(address, record.word());
        }
        while (record.has_more() && (items == Items::Locals || items == Items::Publics)) {
            read_symbol(record, items == Items::Publics);
        }
    }

    void read_symbol(OmfRecord& record, bool is_public) {
        const std::uint8_t segment = record.byte();
        const std::uint8_t info = record.byte();
        const std::uint16_t value = record.word();
        const bool is_typed = Type{record.type()} == Type::TypedDebug;
        const std::uint8_t type = record.byte();
        constexpr std::uint8_t long_type_index = 0x1F;
        if (is_typed && type == long_type_index) {
            record.word();
        }
        const std::string_view name = record.name();
        const auto add = [&](Address address) {
            keil_.add_symbol(name, address, is_public, is_typed ? size_of_keil_type(type) : 0);
        };
        const auto low = static_cast<std::uint8_t>(value);
        switch (Space{static_cast<std::uint8_t>(is_typed ? info : info & 7)}) {
        case Space::Code: add(in_segment(record, segment, value)); break;
        case Space::Xdata: add(sim::mcs51::xdata_address(value)); break;
        case Space::Data: add(sim::mcs51::direct_address(low)); break;
        case Space::Idata: add(sim::mcs51::idata_address(low)); break;
        case Space::Bit: add(sim::mcs51::bit_address(low)); break;
        }
    }

    KeilOutline& keil_;
    SourcePaths sources_;
};

} // namespace

std::unique_ptr<OmfDialect> make_omf51_reader(KeilOutline& keil, SourcePaths sources) {
    return std::make_unique<Omf51Reader>(keil, std::move(sources));
}

} // namespace everycycle::analyzer::mcs51
