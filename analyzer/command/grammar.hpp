#pragma once

#include "command/help.hpp"
#include "command/tree_builder.hpp"

#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/rules.hpp>
#include <tao/pegtl/utf8.hpp>

#include <array>

/// A rule with `build` adds its match to the tree, so nothing may backtrack over one. A rule in `must` says what is
/// `wanted`. Rules start at a token and leave the blanks after their last one.
namespace everycycle::analyzer::command::grammar {

using namespace tao::pegtl;
using Kind = Expression::Kind;

// Blanks and words. Comments are skipped as bytes, so their code page does not matter.

struct LineEnd : one<'\r', '\n'> {};
struct CommentEnd : until<string<'*', '/'>> {
    static constexpr std::string_view wanted = "'*/' to end this comment";
};
struct Comment : sor<seq<two<'/'>, star<not_one<'\r', '\n'>>>, if_must<string<'/', '*'>, CommentEnd>> {};
/// With the no-break space of text pasted from a web page, and the mark with which DOS ended a file.
struct Blank : sor<one<' ', '\t', '\f', '\x1A'>, utf8::one<0xA0, 0xFEFF>, Comment> {};
struct Gap : star<Blank> {};

template <char... Letters> struct Keyword : seq<istring<Letters...>, not_at<identifier_other>> {};
template <char Character> struct Mark : seq<Gap, one<Character>> {
    static constexpr std::array<char, 3> quoted{'\'', Character, '\''};
    static constexpr std::string_view wanted{quoted.data(), quoted.size()};
};

template <auto Add, typename... Rules> struct Adding : seq<Rules...> {
    static void build(TreeBuilder& builder, std::string_view source) { (builder.*Add)(source); }
};
template <typename... Rules> using Word = Adding<&TreeBuilder::add_word, Rules...>;
template <Kind Made, typename... Rules> struct Leaf : seq<Rules...> {
    static void build(TreeBuilder& builder, std::string_view source) { builder.add_leaf(Made, source); }
};
template <Kind Made, std::size_t Operands, typename... Rules> struct Node : seq<Rules...> {
    static void build(TreeBuilder& builder, std::string_view source) { builder.combine(Made, Operands, source); }
};

// Expressions, as in C.

struct Operand;
struct AnyExpression;

/// Bounds the recursion of the rules that hold themselves.
template <typename Rule> struct Nested : seq<Rule> {
    template <apply_mode A, rewind_mode M, template <typename...> class Action, template <typename...> class Control>
    static bool match(auto& input, TreeBuilder& builder) {
        builder.descend({input.current(), input.size()});
        const bool matched = Control<Rule>::template match<A, M, Action, Control>(input, builder);
        builder.ascend();
        return matched;
    }
    static constexpr std::string_view wanted = "a number, a name or '('";
};
template <typename Rule> struct Then : seq<Gap, must<Nested<Rule>>> {};

struct Digits : plus<digit> {};
struct Exponent : seq<one<'e', 'E'>, opt<one<'+', '-'>>, Digits> {};
struct Real : seq<Digits, sor<seq<one<'.'>, star<digit>, opt<Exponent>>, Exponent>> {};
struct Numeral : Adding<&TreeBuilder::add_number, sor<Real, digit>, star<sor<identifier_other, one<'$'>>>> {};

template <char Quote> struct QuoteEnd : until<one<Quote>, opt<one<'\\'>>, not_one<'\r', '\n'>> {
    static constexpr std::string_view wanted = "a closing quote on this line";
};
struct Character : Adding<&TreeBuilder::add_character, one<'\''>, must<QuoteEnd<'\''>>> {};
struct Text : Adding<&TreeBuilder::add_string, one<'"'>, must<QuoteEnd<'"'>>> {};

/// Also `Motor::~Motor`, GCC's `filter.part.0`, and `main.c:42`.
struct Scoped : seq<identifier, star<two<':'>, opt<one<'~'>>, identifier>> {};
struct Dotted : seq<one<'.'>, identifier, star<one<'.'>, plus<identifier_other>>, opt<one<':'>, sor<Digits, Scoped>>> {
};
struct Identifier : seq<Scoped, opt<Dotted>> {
    static constexpr std::string_view wanted = "a name";
};
struct PathEnd : sor<Digits, Identifier> {
    static constexpr std::string_view wanted = "a name or a line number";
};
struct PathPart : seq<plus<not_one<'\\', ' ', '\t', ',', ';', '\r', '\n'>>, one<'\\'>> {};
struct Path : Leaf<Kind::Qualified, rep_min_max<1, 2, one<'\\'>>, star<PathPart>, must<PathEnd>> {};
struct Escaped : seq<one<'`'>, at<must<Identifier>>, Leaf<Kind::ProgramName, Identifier>> {};

struct Space : seq<alpha, star<digit>> {};
struct Prefixed : Node<Kind::Prefixed, 1, at<Space, one<':'>, digit>, Word<Space>, one<':'>, Numeral> {};

struct Arguments : sor<Mark<')'>, seq<list<Then<AnyExpression>, Mark<','>>, must<Mark<')'>>>> {};
struct Call : Adding<&TreeBuilder::add_call, at<identifier, Mark<'('>>, Word<identifier>, Mark<'('>, Arguments> {};
struct Parentheses : Adding<&TreeBuilder::add_parentheses, one<'('>, Then<AnyExpression>, must<Mark<')'>>> {};

struct Primary : sor<Numeral, Character, Text, Path, Escaped, Prefixed, Call, Parentheses,
                     Leaf<Kind::Name, sor<Identifier, one<'$'>>>> {};
struct BitSelect : Node<Kind::Bit, 2, at<one<'.'>, digit>, Word<one<'.'>>, Adding<&TreeBuilder::add_number, Digits>> {};

struct TypeWord : sor<seq<opt<one<'u', 'U'>>, sor<Keyword<'c', 'h', 'a', 'r'>, Keyword<'s', 'h', 'o', 'r', 't'>,
                                                  Keyword<'i', 'n', 't'>, Keyword<'l', 'o', 'n', 'g'>>>,
                      seq<opt<istring<'u', 'n'>>, Keyword<'s', 'i', 'g', 'n', 'e', 'd'>>,
                      Keyword<'f', 'l', 'o', 'a', 't'>, Keyword<'d', 'o', 'u', 'b', 'l', 'e'>> {};
struct Type : list<TypeWord, Gap> {};
struct Cast : Node<Kind::Cast, 1, at<one<'('>, Gap, Type>, one<'('>, Gap, Word<Type>, must<Mark<')'>>, Then<Operand>> {
};
struct Unary : Node<Kind::Unary, 1, Word<one<'-', '+', '!', '~', '&'>>, Then<Operand>> {};
struct Operand : sor<Unary, Cast, seq<Primary, star<BitSelect>>> {};

template <typename Operator, typename Tighter>
struct Level : seq<Tighter, star<Node<Kind::Binary, 2, Gap, Word<Operator, not_at<one<'='>>>, Then<Tighter>>>> {};
template <char Single> struct Lone : seq<one<Single>, not_at<one<Single>>> {};

struct Product : Level<one<'*', '/', '%'>, Operand> {};
struct Sum : Level<one<'+', '-'>, Product> {};
struct Shift : Level<sor<two<'<'>, two<'>'>>, Sum> {};
struct Order : Level<seq<sor<Lone<'<'>, Lone<'>'>>, opt<one<'='>>>, Shift> {};
struct Equality : Level<seq<one<'=', '!'>, one<'='>>, Order> {};
struct BitAnd : Level<Lone<'&'>, Equality> {};
struct BitXor : Level<one<'^'>, BitAnd> {};
struct BitOr : Level<Lone<'|'>, BitXor> {};
struct And : Level<two<'&'>, BitOr> {};
struct Or : Level<two<'|'>, And> {};

struct Choice
    : Node<Kind::Conditional, 3, Gap, Word<one<'?'>>, Then<AnyExpression>, must<Mark<':'>>, Then<AnyExpression>> {};
struct Assign : seq<opt<sor<one<'+', '-', '*', '/', '%', '&', '|', '^'>, two<'<'>, two<'>'>>>, Lone<'='>> {};
struct Assignment : Node<Kind::Assignment, 2, Gap, Word<Assign>, Then<AnyExpression>> {};
struct AnyExpression : seq<Or, opt<sor<Choice, Assignment>>> {};

// Commands.

template <Verb Done, typename... Rules> struct Form : seq<Rules...> {
    static void build(TreeBuilder& builder, std::string_view source) { builder.add_statement(Done, source); }
};
/// `t = 5` sets a variable.
template <char... Letters> struct Command : seq<Keyword<Letters...>, not_at<Gap, Assign>> {};

struct Separator : sor<one<';'>, LineEnd, eof> {
    static constexpr std::string_view wanted = "the end of the command";
};
struct AtEnd : at<Gap, Separator> {};
struct Argument : Then<AnyExpression> {};
struct Further : opt<Mark<','>, Argument> {};
struct Absent : Leaf<Kind::Absent, success> {};
struct Optional : sor<AtEnd, Argument> {};

struct Pa : Command<'p', 'a'> {};
struct Kill : seq<Gap, Keyword<'k', 'i', 'l', 'l'>> {};
struct Reset : Command<'r', 'e', 's', 'e', 't'> {};
struct Bk : Command<'b', 'k'> {};
struct Access : seq<sor<seq<istring<'r', 'e', 'a', 'd'>, opt<istring<'w', 'r', 'i', 't', 'e'>>>,
                        istring<'w', 'r', 'i', 't', 'e'>>,
                    plus<Blank>, not_at<sor<Separator, one<','>>>> {
    [[noreturn]] static void build(TreeBuilder& /*builder*/, std::string_view source) {
        throw CommandError(source, "BS takes a code address; breakpoints on memory access are not supported");
    }
};

struct RangeCommand
    : sor<Form<Verb::ListRanges, Pa, AtEnd>,
          Form<Verb::ResetFigures, sor<seq<Pa, Gap, Reset, AtEnd>, seq<Reset, Gap, Pa>>>,
          Form<Verb::KillAllRanges, Pa, Kill, Mark<'*'>>, Form<Verb::KillRanges, Pa, Kill, list<Argument, Mark<','>>>,
          Form<Verb::AddRange, Pa, Argument, Further>> {};
struct RunCommand : sor<Form<Verb::Go, Command<'g'>, sor<seq<sor<AtEnd, at<Mark<','>>>, Absent>, Argument>, Further>,
                        Form<Verb::StepInto, Command<'t'>, Optional>, Form<Verb::StepOver, Command<'p'>, Optional>,
                        Form<Verb::StepOut, Command<'o'>>, Form<Verb::Reset, Reset>> {};
struct BreakCommand
    : sor<Form<Verb::SetBreakpoint, Command<'b', 's'>, Gap, opt<Access>, Argument, Further, Further>,
          Form<Verb::KillAllBreakpoints, Bk, Mark<'*'>>, Form<Verb::KillBreakpoints, Bk, list<Argument, Mark<','>>>,
          Form<Verb::ListBreakpoints, Command<'b', 'l'>>> {};
struct OtherCommand : sor<Form<Verb::Evaluate, Command<'e', 'v', 'a', 'l'>, Argument>,
                          Form<Verb::Help, Command<'h', 'e', 'l', 'p'>, opt<Gap, Leaf<Kind::Name, identifier>>>> {};

/// No expression starts with two words in a row.
struct UnknownCommand
    : seq<identifier, at<sor<Mark<','>, seq<plus<Blank>, sor<identifier_other, one<'"', '\\', '`'>>>>>> {
    [[noreturn]] static void build(TreeBuilder& /*builder*/, std::string_view source) {
        throw CommandError(source, unknown_command(source));
    }
};

struct AnyStatement
    : sor<RangeCommand, RunCommand, BreakCommand, OtherCommand, UnknownCommand, Form<Verb::Compute, AnyExpression>> {
    static constexpr std::string_view wanted = "a command; HELP lists them";
};
struct Script : until<eof, Gap, sor<Separator, seq<must<AnyStatement>, Gap, must<Separator>>>> {};

struct ExpressionEnd : seq<eof> {
    static constexpr std::string_view wanted = "an operator or the end";
};
struct WholeExpression : seq<Argument, Gap, must<ExpressionEnd>> {};

} // namespace everycycle::analyzer::command::grammar
