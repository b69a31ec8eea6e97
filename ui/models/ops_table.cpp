#include "ui/models/ops_table.h"

#include "ui/style/wording.h"

namespace tensorscope::ui {
namespace {

class OpsTable final : public Table {
public:
    explicit OpsTable(Scene scene) : Table(columnsFor(scene)), scene_(std::move(scene)), graph_(*scene_.shown) {}

    int rowCount() const override { return static_cast<int>(graph_.listed.size()); }
    std::optional<Item> itemAt(int row) const override { return Item::ofOp(graph_.choice, {graph_.listed[row], 0}); }

    Cell cell(int row, int column) const override {
        const NodeId id = graph_.listed[row];
        const bool hasOutput = !(*graph_.facts)[id].outputs.empty();
        switch (column) {
            case Name:
                return nameCell(id);
            case Type:
                return typeCell((*graph_.graph)[id]);
            case Inputs:
                return inputsCell(id);
            case Dtype:
                return hasOutput ? Cell{shown(shownFact(graph_, {id, 0}).dtype), Tone::Muted} : Cell{};
            case OutputShape:
                return hasOutput ? shapeCell(shownFact(graph_, {id, 0}).shape) : Cell{};
            default:
                return amountCell(scene_.analysis->summary.byNode[id].flops);
        }
    }

    std::string searchText(int row, SearchField field) const override {
        return graph_.searchText(graph_.listed[row], field);
    }

private:
    enum { Name, Type, Inputs, Dtype, OutputShape };

    static std::vector<Column> columnsFor(const Scene& scene) {
        using Kind = Column::Kind;
        std::vector<Column> columns{
            {"Name", Kind::Name}, {"Type"}, {"Inputs", Kind::LongText, 1}, {"Dtype"}, {"Shape"}};
        if (scene.shown->choice.kind == GraphChoice::Kind::Signature) {
            columns.push_back({"FLOPs", Kind::Number});
        }
        return columns;
    }

    Cell nameCell(NodeId id) const {
        Cell cell{shown(graph_.nodeName(id))};
        if (const std::string& problem = (*graph_.facts)[id].problem; !problem.empty()) {
            cell = {.text = cell.text, .tone = Tone::Danger, .detail = sentence(problem), .icon = "warning"};
        }
        return cell;
    }

    Cell typeCell(const Node& node) const {
        if (node.op != nullptr) {
            return {.text = shown(node.opName), .detail = shown(node.op->summary)};
        }
        const bool isCall = scene_.contents->network->library().contains(node.opName);
        return {.text = shown(node.opName),
                .tone = isCall ? Tone::Normal : Tone::Warning,
                .detail = isCall ? "Calls this function" : "Tensorscope does not know this op"};
    }

    Cell inputsCell(NodeId id) const {
        constexpr std::size_t mostBytes = 2000;
        std::string text;
        const auto add = [&](const std::string& name) { text += (text.empty() ? "" : ", ") + name; };
        const Node& node = (*graph_.graph)[id];
        for (auto input = graph_.inputs[id].begin(); input != graph_.inputs[id].end() && text.size() <= mostBytes;
             ++input) {
            add(input->node == noNode ? "(missing)" : graph_.tensorName(*input));
        }
        if (graph_.choice.kind != GraphChoice::Kind::Signature) {
            for (auto input = node.controlInputs.begin(); input != node.controlInputs.end() && text.size() <= mostBytes;
                 ++input) {
                add('^' + (*graph_.graph)[*input].name);
            }
        }
        return {shown(text), Tone::Muted};
    }

    Scene scene_;
    const ShownGraph& graph_;
};

}  // namespace

TablePointer opsTable(Scene scene) {
    return std::make_shared<OpsTable>(std::move(scene));
}

QString graphTitle(const Network& network, GraphChoice choice) {
    if (choice.kind == GraphChoice::Kind::Signature) {
        const std::string& key = network.entryPoints()[choice.index].key;
        return key.empty() ? "Inputs to outputs" : shown(key);
    }
    return choice.kind == GraphChoice::Kind::Raw ? "Raw graph" : shown(network.library().names()[choice.index]);
}

Fact shownFact(const ShownGraph& graph, Output tensor) {
    const Fact fact = graph.factOf(tensor);
    return fact.dtype == DType::Resource && fact.content ? *fact.content : fact;
}

}  // namespace tensorscope::ui
