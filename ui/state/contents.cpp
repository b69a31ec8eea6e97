#include "ui/state/contents.h"

#include "core/base/progress.h"
#include "core/base/result.h"
#include "core/base/side_by_side.h"
#include "core/formats/open.h"
#include "core/model/graph_view.h"
#include "core/model/initializer_text.h"
#include "core/model/tracing.h"

#include <algorithm>
#include <cstring>

namespace tensorscope::ui {
namespace {

Weight weightOf(const TensorRow& row, const Network* network) {
    Weight weight{row, row.name, {}, row.source ? row.source->knownDamage() : std::string()};
    if (row.stored != nullptr && !row.stored->objectPath.empty()) {
        weight.label = row.stored->objectPath;
    }
    if (const Variable* variable = row.variable) {
        const bool isPart = variable->def != nullptr && variable->def->saveSliceInfo;
        weight.isWholeVariable = row.stored == nullptr || (!isPart && compatible(variable->shape, row.shape));
        weight.initializer = initializerText(network->graph(), *variable);
        if (weight.isWholeVariable) {
            weight.label = variable->name;
        }
        if (weight.damage.empty() && variable->restored) {
            weight.damage = variable->restored->knownDamage();
        }
    }
    return weight;
}

/// By role, and among a frozen graph's constants, the learned ones before axes, sizes and the like.
int sectionOf(const TensorRow& row) {
    if (row.stored != nullptr) {
        return 2 * static_cast<int>(row.stored->role);
    }
    const bool isLearned = (isFloating(row.dtype) || isQuantized(row.dtype)) && row.shape.rank() > 0;
    return row.variable != nullptr || isLearned ? 0 : 1;
}

std::vector<Weight> weightsOf(const Model& model, const Network* network) {
    const std::vector<TensorRow> rows = tensorRows(model, network);
    const bool hasVariables = network != nullptr && !network->variables().empty();
    std::vector<std::pair<int, const TensorRow*>> listed;
    for (const TensorRow& row : rows) {
        // Beside variables, constants are only the settings of initializers and ops.
        if (!hasVariables || row.variable != nullptr || row.stored != nullptr) {
            listed.emplace_back(sectionOf(row), &row);
        }
    }
    // A checkpoint has layer 100 between 10 and 11.
    const bool isCheckpoint = model.stored && model.format != Format::Tensors;
    std::ranges::stable_sort(listed, [&](const auto& a, const auto& b) {
        return a.first != b.first ? a.first < b.first
                                  : isCheckpoint && strverscmp(a.second->name.c_str(), b.second->name.c_str()) < 0;
    });
    std::vector<Weight> weights;
    weights.reserve(listed.size());
    for (const auto& [section, row] : listed) {
        weights.push_back(weightOf(*row, network));
    }
    return weights;
}

std::size_t nodeOrderOf(const Graph& graph) {
    std::size_t hash = 0;
    for (const Node& node : graph.nodes()) {
        hash = hash * 31 + std::hash<std::string>()(node.opName);
    }
    return hash;
}

bool decodesMedia(const Network& network, NodeId id) {
    bool decodes = false;
    const auto check = [&](const Node& node) {
        decodes = decodes || isOneOf(node, {"DecodeAndCropJpeg", "DecodeBmp", "DecodeGif", "DecodeImage", "DecodeJpeg",
                                            "DecodePng", "DecodeWav"});
    };
    check(network.graph()[id]);
    forEachCalledNode(network.graph(), std::span(&id, 1), network.library(), check);
    return decodes;
}

std::set<Output> mediaInputsOf(const Network& network) {
    std::vector<Output> decoded;
    for (const EntryPoint& entry : network.entryPoints()) {
        if (std::ranges::count(entry.inputs, DType::String, &Endpoint::dtype) == 0) {
            continue;
        }
        for (const NodeId id : pathOf(network, entry)) {
            if (decodesMedia(network, id)) {
                decoded.push_back({id, 0});
            }
        }
    }
    std::set<Output> found;
    for (const Endpoint& input : network.inputsOf(decoded)) {
        if (input.dtype == DType::String) {
            found.insert(input.tensor);
        }
    }
    return found;
}

TensorStorePointer exampleBeside(const Model& model) {
    Progress progress;
    return attempt([&] { return openModel(model.folder + "/example.npz", progress)->stored; }).value_or(nullptr);
}

}  // namespace

Contents::Contents(Snapshot snapshot, const MetaGraph* metaGraph) : model(std::move(snapshot)) {
    if (metaGraph == nullptr) {
        weights = weightsOf(*model, nullptr);
    } else {
        network = std::make_shared<Network>(model, *metaGraph);
        example = exampleBeside(*model);
        // The network keeps what it is asked for here, all of which a Scene will need.
        sideBySide(
            [&] {
                network->facts();
                nodeOrder = nodeOrderOf(network->graph());
            },
            [&] {
                weights = weightsOf(*model, network.get());
                mediaInputs = mediaInputsOf(*network);
                exampleForms = exampleFormsOf(network->graph());
            });
    }
    for (int index = 0; index < std::ssize(weights); ++index) {
        const Weight& weight = weights[index];
        if (weight.node != noNode && (weight.variable == nullptr || weight.isWholeVariable)) {
            weightOfNode.emplace(weight.node, index);
        }
    }
}

std::optional<Item> Contents::weightNamed(std::string_view name) const {
    const auto found = std::ranges::find(weights, name, &Weight::name);
    return found == weights.end() ? std::nullopt
                                  : std::optional(Item{Item::Kind::Weight, static_cast<int>(found - weights.begin())});
}

bool Contents::sharesNodeIdsWith(const Contents& other) const {
    return network && other.network && metaGraphIndex() == other.metaGraphIndex() &&
           network->graph().size() == other.network->graph().size() && nodeOrder == other.nodeOrder;
}

int Contents::metaGraphIndex() const {
    return static_cast<int>(&network->metaGraph() - model->metaGraphs.data());
}

std::string searchText(const Weight& weight, SearchField field) {
    switch (field) {
        case SearchField::Name:
            return weight.label;
        case SearchField::FullName:
            return weight.name;
        case SearchField::DType:
            return nameOf(weight.dtype);
        case SearchField::Shape:
            return weight.shape.text();
        case SearchField::Other:
            return weight.initializer;
        default:
            return {};
    }
}

}  // namespace tensorscope::ui
