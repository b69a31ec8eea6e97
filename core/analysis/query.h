#pragma once

#include "core/base/callback.h"
#include "core/graph/shape_inference.h"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tensorscope {

/// What a search can ask about an op, a tensor or a row.
enum class SearchField {
    Name,
    /// The name with the scopes in front that lists leave out. Only a term with a slash looks here.
    FullName,
    Op,
    DType,
    Shape,
    /// Whatever else a row shows.
    Other,
    Attribute,
    Input,
    Device,
};

/// What a user types to find things: terms that must all match, as docs/window.md describes them.
/// It is cheap to copy, and may be used from any thread.
class Query {
public:
    /// Gives one field's text, with a line for each value.
    using Texts = Callback<std::string(SearchField)>;

    /// It matches everything.
    Query() = default;
    /// Throws an Error that names the bad pattern or filter.
    explicit Query(std::string_view text);

    bool isEmpty() const { return terms_.empty(); }
    /// Asks only for the fields that it needs, each once at most.
    bool matches(Texts textOf) const;

private:
    struct Term;

    std::vector<std::shared_ptr<const Term>> terms_;
};

/// One field of a node as the file has it. A variable's handle counts as the variable.
std::string searchText(const Graph& graph, NodeId id, const NodeFacts& facts, SearchField field);

}  // namespace tensorscope
