#include "target/cortex_m/chip_choice.hpp"

#include "program/text.hpp"
#include "target/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace everycycle::analyzer {
namespace {

/// What an image gives away about its chip. Each part is gathered when first needed.
class Evidence {
public:
    explicit Evidence(const CortexMImage& image) : image_(image) {}

    /// The first source file or function whose name holds one of the words. Folders do not count: projects get copied.
    [[nodiscard]] std::optional<std::string> name_with(std::span<const Settings> words) {
        if (!words.empty() && names_.empty()) {
            gather_names();
        }
        for (const Settings& word : words) {
            if (const std::size_t found = names_.find(word.text()); found != std::string::npos) {
                const std::size_t start = names_.rfind('\n', found) + 1;
                return names_.substr(start, names_.find('\n', found) - start);
            }
        }
        return std::nullopt;
    }

    /// The first of the words that the path of a source file holds. It is weak evidence.
    [[nodiscard]] std::optional<std::string> folder_word(std::span<const Settings> words) const {
        const auto& files = image_.program().files;
        const std::string path = files.empty() ? "" : lower_case(files.front() + '\n' + files.back());
        const auto found = std::ranges::find_if(
            words, [&](const Settings& word) { return path.find(word.text()) != std::string::npos; });
        return found == words.end() ? std::nullopt : std::optional(found->text());
    }

    /// `place` is an address, or a list of the first and the last of a range.
    [[nodiscard]] bool accesses(const Settings& place) const {
        const auto& accesses = image_.survey().accesses;
        const auto found = accesses.lower_bound(range_of(place).first);
        return found != accesses.end() && range_of(place).contains(*found);
    }

    /// A driver that is handed a block's address never accesses it as a constant.
    [[nodiscard]] bool mentions(const Settings& place) const {
        const AddressRange range = range_of(place);
        return holds_word_in(range) || accesses(place) ||
               std::ranges::any_of(image_.survey().constants, [range](const CodeSurvey::Constant& constant) {
                   return range.contains(constant.value);
               });
    }

    /// The device interrupts in its vector table, up to the last that has a handler.
    [[nodiscard]] std::uint32_t interrupts() const {
        constexpr std::ptrdiff_t system_vectors = 15;
        const auto handlers = image_.handlers();
        const auto last =
            std::ranges::find_if(handlers.rbegin(), handlers.rend(), [](Address handler) { return handler != 0; });
        return static_cast<std::uint32_t>(std::max(handlers.rend() - last, system_vectors) - system_vectors);
    }

    static AddressRange range_of(const Settings& place) {
        return {place.items().front().number(), place.items().back().number()};
    }

private:
    [[nodiscard]] bool holds_word_in(AddressRange range) const {
        const auto bytes = image_.program().bytes_at(image_.vector_table());
        for (std::size_t offset = 0; offset + 4 <= bytes.size(); offset += 4) {
            std::uint32_t word = 0;
            std::memcpy(&word, &bytes[offset], sizeof word);
            if (word % 4 == 0 && range.contains(word)) {
                return true;
            }
        }
        return false;
    }

    void gather_names() {
        const Program& program = image_.program();
        const auto add = [this](std::string_view name) { names_.append(1, '\n').append(name); };
        for (const std::string& file : program.files) {
            add(base_name(file));
        }
        for (const Module& module : program.modules) {
            add(base_name(module.name));
        }
        for (const Function& function : program.functions) {
            add(function.name);
            std::ranges::for_each(function.aliases, add);
        }
        names_ = lower_case(names_) + '\n';
    }

    const CortexMImage& image_;
    /// In lower case, each between line ends.
    std::string names_;
};

bool lists(std::span<const Settings> numbers, std::uint32_t wanted) {
    return std::ranges::any_of(numbers, [wanted](const Settings& number) { return number.number() == wanted; });
}

bool mentions_all(const Evidence& evidence, std::span<const Settings> places) {
    return std::ranges::all_of(places, [&](const Settings& place) { return evidence.mentions(place); });
}

/// Relatives of a family share much of its register map, so without a name every further sign must agree.
std::optional<std::string> fit_of_code(const Settings& family, Evidence& evidence) {
    const auto signature = family.items("registers");
    const auto handlers = family.items("handlers");
    const auto lengths = family.items("interrupts");
    const std::uint32_t interrupts = evidence.interrupts();
    const bool cut_short =
        !family.flag_or("whole_table", false) &&
        std::ranges::all_of(lengths, [&](const Settings& length) { return interrupts < length.number(); });
    const auto is_accessed = [&](const Settings& place) { return evidence.accesses(place); };
    const auto is_named = [&](const Settings& handler) { return evidence.name_with({&handler, 1}).has_value(); };
    if ((!cut_short && !lists(lengths, interrupts)) || lists(family.items("foreign_interrupts"), interrupts) ||
        std::ranges::any_of(family.items("foreign_registers"), is_accessed)) {
        return std::nullopt;
    }
    if (!signature.empty() && mentions_all(evidence, signature)) {
        return "the code uses this family's registers";
    }
    if (!handlers.empty() && std::ranges::all_of(handlers, is_named)) {
        return "the interrupt handlers have this family's names";
    }
    return std::nullopt;
}

TargetChoice choose_variant(const Settings& family, Evidence& evidence, std::string reason) {
    const auto variants = family.entries("variants");
    for (const Settings& variant : variants) {
        if (const auto name = evidence.name_with(variant.items("names"))) {
            return {variant.key(), fmt::format("the file names {}", *name)};
        }
    }
    const std::uint32_t interrupts = evidence.interrupts();
    for (const Settings& variant : variants) {
        if (lists(variant.items("interrupts"), interrupts) && mentions_all(evidence, variant.items("registers"))) {
            return {variant.key(), fmt::format("{}, and its vector table has {} interrupts", reason, interrupts)};
        }
    }
    for (const Settings& variant : variants) {
        if (const auto word = evidence.folder_word(variant.items("names"))) {
            return {variant.key(), fmt::format("{}, and its sources lay in a folder named for the {}", reason, *word)};
        }
    }
    return {family.key(), std::move(reason)};
}

} // namespace

std::optional<TargetChoice> choose_chip(const CortexMImage& image, std::string_view core) {
    const Settings rules = std::ranges::find(built_in_files(), "recognition/cortex-m", &BuiltInFile::name)->parse();
    std::vector<const Settings*> families;
    Evidence evidence(image);
    for (const Settings& family : rules.entries()) {
        if (Evidence::range_of(family.at("flash")).contains(image.vector_table()) &&
            std::ranges::any_of(family.items("cores"), [core](const Settings& name) { return name.text() == core; }) &&
            !evidence.name_with(family.items("foreign_names"))) {
            families.push_back(&family);
        }
    }
    for (const Settings* family : families) {
        if (const auto name = evidence.name_with(family->items("names"))) {
            return choose_variant(*family, evidence, fmt::format("the file names {}", *name));
        }
    }
    for (const Settings* family : families) {
        if (const auto reason = fit_of_code(*family, evidence)) {
            return choose_variant(*family, evidence, *reason);
        }
    }
    return std::nullopt;
}

} // namespace everycycle::analyzer
