#include "core/expression/tensor_names.h"

#include "core/base/error.h"
#include "core/base/result.h"
#include "core/model/session.h"

namespace tensorscope {

TensorNames::TensorNames(Snapshot model, NetworkPointer network, const EntryPoint* entry)
    : model_(std::move(model)),
      network_(std::move(network)),
      entry_(entry),
      rows_(tensorRows(*model_, network_.get())) {
    if (entry_ == nullptr && network_ && !network_->metaGraph().signatures.empty()) {
        entry_ = &network_->entryPoints().front();
    }
}

TensorNames::Meaning TensorNames::find(std::string_view name) const {
    const Result<const TensorRow*> found = attempt([&] { return &findRow(rows_, name); });
    if (found) {
        const TensorRow& row = **found;
        if (row.variable == nullptr || row.variable->shape == row.shape) {
            return {row.source, row.variable};
        }
        // The row is all of a partitioned variable, whose first part goes by its own name.
        if (name == row.name || parseTensorName(name).node != row.variable->name) {
            return {row.source};
        }
    }
    const Result<Meaning> inGraph =
        network_ ? attempt([&] { return findInGraph(name); }) : tl::unexpected(found.error());
    if (inGraph) {
        return *inGraph;
    }
    const auto hasHint = [](const Failure& failure) { return failure.message.ends_with('?'); };
    const Failure& failure =
        !found && hasHint(found.error()) && !hasHint(inGraph.error()) ? found.error() : inGraph.error();
    const bool swallowsOperator = name.find_first_of("-<>=%&|") != std::string_view::npos;
    fail("{}{}", failure.message, swallowsOperator ? " (an operator after a name needs a space before it)" : "");
}

TensorNames::Meaning TensorNames::findInGraph(std::string_view name) const {
    std::vector<Endpoint> endpoints;
    if (entry_ != nullptr) {
        endpoints = entry_->outputs;
        endpoints.insert(endpoints.end(), entry_->inputs.begin(), entry_->inputs.end());
    }
    const Output tensor = network_->findTensor(name, endpoints);
    const std::vector<Variable>& variables = network_->variables();
    const auto variable = std::ranges::find(variables, tensor.node, &Variable::node);
    return variable != variables.end() ? Meaning{variable->restored, &*variable} : Meaning{.computed = tensor};
}

Tensor TensorNames::read(const Meaning& meaning) const {
    if (meaning.variable == nullptr) {
        return meaning.stored->read();
    }
    // What is stored can be read even if it cannot be restored.
    const TensorSourcePointer current = valueOf(*meaning.variable);
    const TensorSourcePointer& source = current == meaning.variable->restored ? meaning.stored : current;
    require(source != nullptr, "variable '{}' has no value: it is neither restored nor initialized",
            meaning.variable->name);
    return source->read();
}

Tensors TensorNames::compute(const std::vector<Output>& tensors, Progress& progress) {
    return tensors.empty() ? Tensors()
                           : Session(network_).run({.fetches = tensors, .allowDeadFetches = true}, progress);
}

}  // namespace tensorscope
