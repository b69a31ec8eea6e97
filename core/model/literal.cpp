#include "core/model/literal.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <charconv>

namespace tensorscope {
namespace {

template <class T>
bool parseWhole(std::string_view word, T& number) {
    const auto parsed = std::from_chars(word.data(), word.data() + word.size(), number);
    return parsed.ec == std::errc() && parsed.ptr == word.data() + word.size();
}

class LiteralParser {
public:
    explicit LiteralParser(std::string_view text) : rest_(trimmed(text)) {}

    Tensor parse() {
        const Shape shape = value(0);
        expect(rest_.empty(), "the end");
        require(texts_.empty() || reals_.empty(), "it mixes numbers and strings");
        if (!texts_.empty()) {
            return Tensor::of(shape, texts_);
        }
        return integers_.size() == reals_.size() ? Tensor::of(shape, integers_) : Tensor::of(shape, reals_);
    }

private:
    Shape value(int depth) {
        if (take('[')) {
            return list(depth + 1);
        }
        if (rest_.starts_with('"') || rest_.starts_with('\'')) {
            quoted();
        } else {
            number();
        }
        return {};
    }

    Shape list(int depth) {
        require(depth <= maxRank, "it has more than {} axes", maxRank);
        Shape item;
        Index length = 0;
        while (!take(']')) {
            const Shape next = value(depth);
            require(length == 0 || next == item, "its rows differ in shape: {} and {}", item, next);
            item = next;
            ++length;
            expect(take(',') || rest_.starts_with(']'), "',' or ']'");
        }
        return Shape{length} + item;
    }

    void quoted() {
        const char quote = rest_.front();
        std::string& text = texts_.emplace_back();
        std::size_t at = 1;
        for (; at < rest_.size() && rest_[at] != quote; ++at) {
            if (rest_[at] == '\\' && at + 1 < rest_.size()) {
                const char escaped = rest_[++at];
                text += escaped == 'n' ? '\n' : escaped == 't' ? '\t' : escaped;
            } else {
                text += rest_[at];
            }
        }
        require(at < rest_.size(), "a string lacks its closing quote");
        skip(at + 1);
    }

    void number() {
        const std::size_t length = std::min(rest_.size(), rest_.find_first_of(",[] \t\r\n"));
        std::string_view word = rest_.substr(0, length);
        word = word == "true" || word == "True" ? "1" : word == "false" || word == "False" ? "0" : word;
        word.remove_prefix(word.starts_with('+') ? 1 : 0);
        expect(parseWhole(word, reals_.emplace_back()), "a number, a string or '['");
        if (Index integer = 0; parseWhole(word, integer)) {
            integers_.push_back(integer);
        }
        skip(length);
    }

    bool take(char symbol) {
        const bool found = rest_.starts_with(symbol);
        skip(found ? 1 : 0);
        return found;
    }

    void skip(std::size_t length) { rest_ = trimmed(rest_.substr(length)); }

    void expect(bool found, std::string_view what) const {
        constexpr std::size_t quotedLength = 20;
        if (!found) {
            fail("expected {} at {}", what,
                 rest_.empty() ? "the end" : fmt::format("'{}'", rest_.substr(0, quotedLength)));
        }
    }

    std::string_view rest_;
    std::vector<std::string> texts_;
    std::vector<double> reals_;
    Indices integers_;
};

}  // namespace

Tensor parseLiteral(std::string_view text) {
    return LiteralParser(text).parse();
}

Shape parseShape(std::string_view text) {
    const Tensor sizes = parseLiteral(text);
    require(sizes.dtype() == DType::Int64 && sizes.rank() <= 1 &&
                std::ranges::all_of(sizes.values<Index>(), [](Index size) { return size >= 0; }),
            "a shape is a list of sizes, such as [2, 3]");
    return Shape(sizes.values<Index>());
}

}  // namespace tensorscope
