#include "command/syntax.hpp"

#include "command/grammar.hpp"
#include "program/text.hpp"

#include <fmt/format.h>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/normal.hpp>
#include <tao/pegtl/nothing.hpp>
#include <tao/pegtl/parse.hpp>

#include <algorithm>

namespace everycycle::analyzer::command {
namespace {

template <typename Rule> struct BuildTree : tao::pegtl::nothing<Rule> {};

template <typename Rule>
    requires requires { &Rule::build; }
struct BuildTree<Rule> {
    static void apply(const auto& match, TreeBuilder& builder) { Rule::build(builder, match.string_view()); }
};

template <typename Rule> struct ExplainFailure : tao::pegtl::normal<Rule> {
    [[noreturn]] static void raise(const auto& input, TreeBuilder& /*builder*/) {
        TreeBuilder::expected(Rule::wanted, {input.current(), input.size()});
    }
};

template <typename Rule> TreeBuilder build_tree(std::string_view text) {
    tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> input(text.data(), text.size(), "");
    TreeBuilder builder;
    tao::pegtl::parse<Rule, BuildTree, ExplainFailure>(input, builder);
    return builder;
}

std::size_t characters_in(std::string_view utf8) {
    return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string shown_source(std::string_view text) {
    std::string spaced(text);
    std::ranges::replace(spaced, '\t', ' ');
    return printable(spaced);
}

} // namespace

std::string CommandError::located(std::string_view text, std::string_view origin) const {
    constexpr std::size_t context = 60;
    text = without_byte_order_mark(text);
    const std::size_t offset = place_ - text.data();
    std::size_t line = 1;
    std::size_t line_start = 0;
    for (std::size_t index = 0; index < offset; ++index) {
        if (text[index] == '\n' || (text[index] == '\r' && !text.substr(index).starts_with("\r\n"))) {
            ++line;
            line_start = index + 1;
        }
    }
    const std::string_view before = text.substr(line_start, offset - line_start);
    const std::string lead = shown_source(before.substr(before.size() - std::min(before.size(), context)));
    const std::string_view rest = text.substr(offset, std::min(text.find_first_of("\r\n", offset) - offset, context));
    return fmt::format("{}:{}:{}: {}\n  {}{}\n  {:>{}}", origin, line, characters_in(shown_source(before)) + 1,
                       printable(what()), lead, shown_source(rest), '^', characters_in(lead) + 1);
}

std::vector<Statement> parse_script(std::string_view text) { return build_tree<grammar::Script>(text).statements(); }

Expression parse_expression(std::string_view text) { return build_tree<grammar::WholeExpression>(text).pop(); }

} // namespace everycycle::analyzer::command
