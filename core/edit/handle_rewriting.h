#pragma once

#include "core/edit/node_list.h"
#include "core/formats/editing/derived_graph.h"

#include <map>

namespace tensorscope {

/// The tensors that were a variable's handle or reference, and now carry its value.
struct FrozenValue {
    std::string variable;
    DType dtype = DType::Invalid;
};
using FrozenValues = std::map<Output, FrozenValue>;

bool asksIfInitialized(const Node& node);

/// Makes the ops that took variables take their values, through branches, loops and calls.
class HandleRewriter {
public:
    explicit HandleRewriter(const FunctionLibrary& library) : library_(library) {}

    /// `order` has each node after its inputs. Throws, naming the op, if one writes a variable.
    void rewrite(NodeList& nodes, std::span<const NodeId> order, FrozenValues& frozen);

    /// The functions that rewritten nodes call.
    const std::vector<FunctionVariant>& variants() const { return variants_; }

private:
    /// By their positions among a function's arguments or results.
    using Positions = std::map<int, FrozenValue>;
    struct Specialized {
        std::string name;
        Positions results;
    };

    Positions rewriteCall(Node& node, const Positions& inputs);
    const Specialized& specialize(const std::string& name, const Positions& arguments);

    const FunctionLibrary& library_;
    std::vector<FunctionVariant> variants_;
    std::map<std::string, Specialized> specialized_;
    int depth_ = 0;
};

}  // namespace tensorscope
