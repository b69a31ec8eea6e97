#pragma once

#include "core/graph/graph.h"

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tensorscope {

struct Function {
    std::string name;
    /// Nodes 0 to argumentCount - 1 are the arguments: `_Arg` ops under their names, with the attribute `T`.
    GraphPointer body;
    int argumentCount = 0;
    std::vector<Output> results;
    /// Nodes that run even when no result needs them.
    std::vector<NodeId> controlResults;
    /// Only a template has this, which builds it with values in place of placeholders such as `$T`.
    std::function<Function(const Attributes&)> instantiate = {};
};

/// A file's functions. Each is built when first asked for, since a run needs few of them.
/// Once filled, it may be read from any thread.
class FunctionLibrary {
public:
    FunctionLibrary();
    ~FunctionLibrary();

    void add(std::string name, std::function<Function()> build);
    /// In the order in which they were added.
    const std::vector<std::string>& names() const;
    bool contains(std::string_view name) const;
    /// Throws an Error if there is none of that name, or it is malformed.
    const Function& get(std::string_view name) const;
    /// What a call runs: the same, but that a template is instantiated.
    const Function& callee(const FunctionName& called) const;

private:
    struct Entries;
    std::unique_ptr<Entries> entries_;
};

/// The functions that a node may call: the one that its op names, and those in its attributes.
std::vector<std::string> calledFunctions(const Node& node, const FunctionLibrary& library);

}  // namespace tensorscope
