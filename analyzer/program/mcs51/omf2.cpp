#include "mcs51/address.hpp"
#include "program/mcs51/omf.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

// The format that LX51 writes. It has no public description: these records are the ones that real files need to
// agree with their maps.

namespace everycycle::analyzer::mcs51 {
namespace {

class Omf2Reader final : public OmfDialect {
public:
    explicit Omf2Reader(KeilOutline& keil) : keil_(keil) {}

    bool read(OmfRecord& record) override {
        switch (Type{record.type()}) {
        case Type::End: return false;
        case Type::Settings: read_settings(record); break;
        case Type::Segment: read_segment(record); break;
        case Type::Module: keil_.begin_module({.name = std::string{record.name()}, .in_library = true}); break;
        case Type::File: read_file(record); break;
        case Type::Publics:
        case Type::Locals:
        case Type::Sfrs: read_symbols(record); break;
        case Type::BlockStart: read_block_start(record); break;
        case Type::BlockEnd: keil_.end_block(); break;
        case Type::Lines: read_lines(record); break;
        case Type::Content: read_content(record); break;
        }
        return true;
    }

private:
    enum class Type : std::uint8_t {
        Segment = 0x84,
        Publics = 0x88,
        Locals = 0x8C,
        BlockStart = 0x8E,
        BlockEnd = 0x90,
        Lines = 0x92,
        Content = 0x94,
        File = 0x9A,
        Module = 0xC0,
        End = 0xC6,
        Settings = 0xC8,
        Sfrs = 0xD0,
    };
    enum class Class : std::uint16_t { Idata = 3, Code = 5, Number = 14 };

    struct Position {
        /// Then the value is 8 times the byte's address, plus the bit.
        bool counts_bits = false;
        std::uint32_t value = 0;

        [[nodiscard]] std::optional<Address> flat(bool is_direct = true) const {
            return counts_bits ? from_bit_of_byte(value / 8, value % 8) : from_lx51_address(value, is_direct);
        }
        [[nodiscard]] std::optional<Address> in_code() const {
            const std::optional<Address> address = flat();
            return address && sim::mcs51::is_code(*address) ? address : std::nullopt;
        }
    };
    static Position read_position(OmfRecord& record) { return {record.byte() != 0, record.long_word()}; }

    static void read_settings(OmfRecord& record) {
        constexpr std::uint8_t mode_251 = 0x04;
        if ((record.byte() & mode_251) != 0) {
            record.fail("says that the program is for the MCS-251, which is not simulated");
        }
    }

    void read_segment(OmfRecord& record) {
        record.word();
        const std::optional<Address> start = read_position(record).in_code();
        const std::uint32_t length = read_position(record).value;
        if (Class{record.word()} == Class::Code && start && length - 1 < sim::mcs51::code_space.size()) {
            keil_.add_segment(record.name(), {*start, *start + length - 1});
        }
    }

    /// A module's first file is its source; its headers follow, and get a place only if they have lines.
    void read_file(OmfRecord& record) {
        const std::uint16_t index = record.word();
        record.byte();
        const std::string_view name = record.name();
        const std::string_view folder = record.name();
        paths_[index] = normal_path(folder.empty() ? std::string{name} : fmt::format("{}/{}", folder, name));
        if (keil_.module().in_library) {
            keil_.module().path = paths_[index];
            keil_.module().in_library = false;
        }
    }

    void read_symbols(OmfRecord& record) {
        while (record.has_more()) {
            record.word();
            const Position position = read_position(record);
            const Class memory{record.word()};
            const std::uint16_t type = record.word();
            const std::string_view name = record.name();
            if (const std::optional<Address> address = position.flat(memory != Class::Idata);
                address && memory != Class::Number) {
                keil_.add_symbol(name, *address, Type{record.type()} != Type::Locals, size_of_keil_type(type));
            }
        }
    }

    void read_block_start(OmfRecord& record) {
        record.word();
        constexpr std::uint16_t label_type = 10;
        const bool is_function = record.word() != label_type && !keil_.in_procedure();
        record.word();
        const std::optional<Address> start = read_position(record).in_code();
        if (const std::string_view name = record.name(); is_function && !name.empty()) {
            keil_.begin_procedure(name, start);
        } else {
            keil_.begin_inner_block();
        }
    }

    void read_lines(OmfRecord& record) {
        const auto path = paths_.find(record.word());
        const auto file = path != paths_.end() ? std::optional{keil_.outline.builder.file(path->second)} : std::nullopt;
        record.word();
        while (record.has_more()) {
            const std::uint16_t line = record.word();
            if (const std::optional<Address> address = read_position(record).in_code()) {
                keil_.add_line(*address, line, file);
            }
        }
    }

    void read_content(OmfRecord& record) {
        record.take(5);
        const Position position = read_position(record);
        Segment segment{position.in_code().value_or(0), record.rest()};
        if (!position.in_code() ||
            sim::mcs51::offset_of(segment.address) + segment.bytes.size() > sim::mcs51::code_space.size()) {
            record.fail(fmt::format("puts bytes at {:#010x}, outside code space", position.value));
        }
        keil_.outline.builder.program().segments.push_back(std::move(segment));
    }

    KeilOutline& keil_;
    std::map<std::uint16_t, std::string> paths_;
};

} // namespace

std::unique_ptr<OmfDialect> make_omf2_reader(KeilOutline& keil) { return std::make_unique<Omf2Reader>(keil); }

} // namespace everycycle::analyzer::mcs51
