#include "core/expression/syntax.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace tensorscope::expression {
namespace {

using Kind = Syntax::Kind;

constexpr int deepestNesting = 100;
constexpr std::size_t longestText = 1 << 20;
constexpr std::string_view spaces = " \t\r\n";

/// From the loosest to the tightest, as in Python. A symbol comes before those that it starts with.
constexpr auto infixLevels = std::to_array<std::string_view>({"== != <= >= < >", "|", "^", "&", "+ -", "* // / % @"});

bool isDigit(char character) {
    return character >= '0' && character <= '9';
}

bool isWordPart(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// Whether this byte of UTF-8 belongs to the character before it.
bool continuesCharacter(char byte) {
    return (byte & 0xC0) == 0x80;
}

Syntax holding(Syntax outer, Syntax part) {
    outer.parts.push_back(std::move(part));
    return outer;
}

void addStep(Syntax& operand, Syntax step) {
    if (operand.kind != Kind::Chain) {
        const int column = operand.column;
        operand = holding({Kind::Chain, column}, std::move(operand));
    }
    operand.parts.push_back(std::move(step));
}

class Parser {
public:
    explicit Parser(std::string_view text) : rest_(text) { skip(0); }

    Syntax whole() {
        Syntax syntax = infix();
        expect(rest_.empty(), "an operator or the end");
        return syntax;
    }

private:
    Syntax infix(std::size_t level = 0) {
        if (level == infixLevels.size()) {
            return prefix();
        }
        Syntax operand = infix(level + 1);
        for (bool isFirst = true;; isFirst = false) {
            Syntax step{Kind::Infix, column_, takeOneOf(infixLevels[level])};
            if (step.text.empty()) {
                return operand;
            }
            if (level == 0 && !isFirst) {
                throw ColumnError(step.column, "comparisons do not chain; write (a < b) & (b < c)");
            }
            addStep(operand, holding(std::move(step), infix(level + 1)));
        }
    }

    /// Every way to nest leads through here.
    Syntax prefix() {
        if (++depth_ > deepestNesting) {
            throw ColumnError(column_, fmt::format("it is nested more than {} levels deep", deepestNesting));
        }
        Syntax sign{Kind::Prefix, column_, takeOneOf("- + ~")};
        Syntax syntax = sign.text.empty() ? power() : holding(std::move(sign), prefix());
        --depth_;
        return syntax;
    }

    Syntax power() {
        Syntax operand = atom();
        while (rest_.starts_with('[')) {
            Syntax step{Kind::Subscript, column_};
            take("[");
            expect(!rest_.starts_with(']'), "an index");
            step.parts = itemsUntil("]", &Parser::index);
            addStep(operand, std::move(step));
        }
        if (const int column = column_; take("**")) {
            addStep(operand, holding({Kind::Infix, column, "**"}, prefix()));
        }
        return operand;
    }

    Syntax atom() {
        const int column = column_;
        if (take("[")) {
            return {Kind::List, column, {}, itemsUntil("]", &Parser::item)};
        }
        if (take("(")) {
            return parenthesized(column);
        }
        if (rest_.starts_with('@')) {
            return {Kind::Reference, column, referenceName()};
        }
        if (isAtQuote()) {
            return {Kind::String, column, quoted()};
        }
        if (isDigit(peek(0)) || (peek(0) == '.' && isDigit(peek(1)))) {
            return {Kind::Number, column, number()};
        }
        expect(isWordPart(peek(0)), "a value");
        Syntax name{Kind::Name, column, takeText(wordLength())};
        if (take("(")) {
            name.kind = Kind::Call;
            name.parts = itemsUntil(")", &Parser::argument);
        }
        return name;
    }

    /// One value, or a tuple, which is a list.
    Syntax parenthesized(int column) {
        if (take(")")) {
            return {Kind::List, column};
        }
        Syntax first = infix();
        if (!take(",")) {
            expect(take(")"), "')'");
            return first;
        }
        Syntax tuple{Kind::List, column, {}, itemsUntil(")", &Parser::item)};
        tuple.parts.insert(tuple.parts.begin(), std::move(first));
        return tuple;
    }

    std::vector<Syntax> itemsUntil(std::string_view closing, Syntax (Parser::*next)()) {
        std::vector<Syntax> items;
        while (!take(closing)) {
            items.push_back((this->*next)());
            expect(take(",") || rest_.starts_with(closing), closing == ")" ? "',' or ')'" : "',' or ']'");
        }
        return items;
    }

    Syntax item() { return infix(); }

    Syntax argument() {
        Syntax syntax = infix();
        if (syntax.kind == Kind::Name && take("=")) {
            syntax.kind = Kind::Keyword;
            syntax.parts.push_back(infix());
        }
        return syntax;
    }

    Syntax index() {
        Syntax slice{Kind::Slice, column_};
        if (take("...")) {
            return {Kind::Ellipsis, slice.column};
        }
        do {
            const bool isOmitted = peek(0) == ':' || (!slice.parts.empty() && (peek(0) == ',' || peek(0) == ']'));
            slice.parts.push_back(isOmitted ? Syntax{Kind::Omitted, column_} : infix());
        } while (slice.parts.size() < 3 && take(":"));
        if (slice.parts.size() == 1) {
            return std::move(slice.parts.front());
        }
        slice.parts.resize(3, {Kind::Omitted, column_});
        return slice;
    }

    std::string referenceName() {
        advance(1);
        if (isAtQuote()) {
            return quoted();
        }
        const std::size_t length = std::ranges::find_if(rest_, endsReference) - rest_.begin();
        expect(length > 0, "a tensor's name after '@'");
        return takeText(length);
    }

    std::string number() {
        std::size_t length = 0;
        const auto isExponentSign = [&] {
            return (peek(length) == '-' || peek(length) == '+') && std::tolower(peek(length - 1)) == 'e';
        };
        while (isWordPart(peek(length)) || peek(length) == '.' || isExponentSign()) {
            ++length;
        }
        return takeText(length);
    }

    std::string quoted() {
        std::string text;
        std::size_t at = 1;
        for (; at < rest_.size() && rest_[at] != rest_.front(); ++at) {
            text += rest_[at] == '\\' && at + 1 < rest_.size() ? escaped(++at) : rest_[at];
        }
        if (at == rest_.size()) {
            throw ColumnError(column_, "this string lacks its closing quote");
        }
        skip(at + 1);
        return text;
    }

    /// What the text after a backslash stands for. Leaves `at` on its last character.
    char escaped(std::size_t& at) const {
        const std::string_view digits = rest_.substr(at + 1, 2);
        unsigned char byte = 0;
        if (rest_[at] == 'x' && std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() == 2) {
            at += 2;
            return static_cast<char>(byte);
        }
        const std::size_t known = std::string_view("nrt").find(rest_[at]);
        return known == std::string_view::npos ? rest_[at] : "\n\r\t"[known];
    }

    char peek(std::size_t offset) const { return offset < rest_.size() ? rest_[offset] : '\0'; }
    bool isAtQuote() const { return peek(0) == '"' || peek(0) == '\''; }
    std::size_t wordLength() const { return std::ranges::find_if_not(rest_, isWordPart) - rest_.begin(); }

    bool take(std::string_view symbol) {
        const bool found = rest_.starts_with(symbol);
        skip(found ? symbol.size() : 0);
        return found;
    }

    /// Empty if none of them is next.
    std::string takeOneOf(std::string_view symbols) {
        if (symbols.find(peek(0)) != std::string_view::npos) {
            for (const std::string_view symbol : split(symbols, ' ')) {
                if (take(symbol)) {
                    return std::string(symbol);
                }
            }
        }
        return {};
    }

    std::string takeText(std::size_t length) {
        std::string text(rest_.substr(0, length));
        skip(length);
        return text;
    }

    /// Passes the spaces after it too.
    void skip(std::size_t length) { advance(std::min(rest_.size(), rest_.find_first_not_of(spaces, length))); }

    void advance(std::size_t length) {
        column_ += static_cast<int>(length - std::ranges::count_if(rest_.substr(0, length), continuesCharacter));
        rest_.remove_prefix(length);
    }

    void expect(bool found, std::string_view what) const {
        if (found) {
            return;
        }
        std::size_t length = std::max<std::size_t>(wordLength(), 1);
        while (continuesCharacter(peek(length))) {
            ++length;
        }
        throw ColumnError(column_, rest_.empty() ? fmt::format("expected {} at the end", what)
                                                 : fmt::format("expected {}, not '{}'", what, rest_.substr(0, length)));
    }

    std::string_view rest_;
    int column_ = 1;
    int depth_ = 0;
};

}  // namespace

Syntax parse(std::string_view text) {
    if (text.size() > longestText) {
        throw ColumnError(1, fmt::format("it is longer than {}; load() reads a file", byteCountText(longestText)));
    }
    return Parser(text).whole();
}

bool endsReference(char character) {
    return spaces.find(character) != std::string_view::npos ||
           std::string_view(",()[]*+").find(character) != std::string_view::npos;
}

std::string referenceTo(std::string_view name) {
    if (!name.empty() && std::ranges::none_of(name, endsReference) && name.find_first_of("\"'") != 0 &&
        printable(name) == name) {
        return fmt::format("@{}", name);
    }
    std::string escaped;
    for (const char character : name) {
        escaped += character == '"' || character == '\\' ? std::string{'\\', character} : std::string{character};
    }
    return fmt::format("@\"{}\"", printable(escaped));
}

}  // namespace tensorscope::expression
