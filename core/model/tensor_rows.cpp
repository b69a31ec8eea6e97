#include "core/model/tensor_rows.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/tracing.h"

#include <algorithm>

namespace tensorscope {
namespace {

TensorRow rowOf(std::string name, const TensorSourcePointer& source) {
    return {std::move(name), source->dtype(), source->shape(), source};
}

void addVariables(const Model& model, const Network& network, std::vector<TensorRow>& rows) {
    for (const Variable& variable : network.variables()) {
        if (variable.stored == nullptr) {
            rows.push_back({variable.name, variable.dtype, variable.shape});
        }
        TensorRow& row =
            variable.stored == nullptr ? rows.back() : rows[variable.stored - model.stored->tensors().data()];
        if (row.variable == nullptr) {
            row.variable = &variable;
            row.node = variable.node;
        }
    }
}

void addConstants(const Graph& graph, std::vector<TensorRow>& rows) {
    for (NodeId id = 0; id < graph.size(); ++id) {
        if (const TensorSourcePointer value = constantOf(graph[id])) {
            rows.push_back(rowOf(graph[id].name, value));
            rows.back().node = id;
        }
    }
}

}  // namespace

std::vector<TensorRow> tensorRows(const Model& model, const Network* network) {
    std::vector<TensorRow> rows;
    bool storesValues = false;
    if (model.stored) {
        rows.reserve(model.stored->tensors().size());
        for (const StoredTensor& stored : model.stored->tensors()) {
            rows.push_back(rowOf(stored.name, stored.source));
            rows.back().stored = &stored;
            storesValues |= stored.role != StoredTensor::Role::Bookkeeping;
        }
    }
    if (network != nullptr) {
        addVariables(model, *network, rows);
        if (!storesValues && (network->variables().empty() || model.format == Format::Graph)) {
            addConstants(network->graph(), rows);
        }
    }
    return rows;
}

const TensorRow& findRow(std::span<const TensorRow> rows, std::string_view name) {
    const std::string_view bare = name.ends_with(":0") ? name.substr(0, name.size() - 2) : name;
    auto found = std::ranges::find(rows, name, &TensorRow::name);
    if (found == rows.end()) {
        found = std::ranges::find_if(rows, [&](const TensorRow& row) {
            return row.name == bare || (row.variable != nullptr && row.variable->name == bare) ||
                   (row.stored != nullptr && !bare.empty() && row.stored->objectPath == bare);
        });
    }
    if (found != rows.end()) {
        return *found;
    }
    std::vector<std::string> names;
    for (const TensorRow& row : rows) {
        names.push_back(row.name);
        if (row.variable != nullptr && row.variable->name != row.name) {
            names.push_back(row.variable->name);
        } else if (row.stored != nullptr && !row.stored->objectPath.empty()) {
            names.push_back(row.stored->objectPath);
        }
    }
    const std::string hint = didYouMean(bare, names);
    fail("there is no stored tensor named '{}'{}{}", name, hint.empty() ? "" : ".", hint);
}

}  // namespace tensorscope
