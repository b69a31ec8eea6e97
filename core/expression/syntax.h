#pragma once

#include "core/base/error.h"

#include <string>
#include <string_view>
#include <vector>

namespace tensorscope::expression {

/// A part of an expression, as it was written.
struct Syntax {
    enum class Kind {
        Number,
        String,
        Name,
        /// `@text`
        Reference,
        List,
        /// `text(parts...)`
        Call,
        /// `text=part`, among a Call's parts.
        Keyword,
        /// An operator before its only part.
        Prefix,
        /// An operand, and the Infix and Subscript steps to apply to it in order. A long sum is thus no deep tree.
        Chain,
        /// An operator with its right operand.
        Infix,
        Subscript,
        /// Start, stop and step, each of which may be Omitted.
        Slice,
        Omitted,
        Ellipsis,
    };

    Kind kind;
    /// In characters, from 1.
    int column;
    std::string text = {};
    std::vector<Syntax> parts = {};

    bool isNone() const { return kind == Kind::Omitted || (kind == Kind::Name && text == "None"); }
};

/// Throws a ColumnError.
Syntax parse(std::string_view text);

/// `@name`, with quotes if the name needs them.
std::string referenceTo(std::string_view name);
bool endsReference(char character);

class ColumnError : public Error {
public:
    ColumnError(int column, std::string_view message)
        : Error(fmt::format("column {}: {}", column, message)), column_(column) {}

    int column() const { return column_; }

private:
    int column_;
};

/// Runs `work`, and gives `column` to any Error that has none yet.
template <class Work>
decltype(auto) atColumn(int column, Work&& work) {
    try {
        return work();
    } catch (const ColumnError&) {
        throw;
    } catch (const Error& error) {
        throw ColumnError(column, error.what());
    }
}

}  // namespace tensorscope::expression
