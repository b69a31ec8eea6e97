#include "ui/models/graph_cards.h"

#include "core/model/tracing.h"
#include "core/tensor/value_text.h"
#include "ui/models/ops_table.h"
#include "ui/style/wording.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

QString shortened(const QString& text, qsizetype longest = 36) {
    return text.size() <= longest ? text : text.left(longest / 3) + "…" + text.right(longest - longest / 3 - 1);
}

QString dimensionsOf(const Shape& shape) {
    QStringList sizes;
    for (const Index size : shape) {
        sizes << (size == unknownSize ? QString("?") : QString::number(size));
    }
    return shortened(sizes.join("×"));
}

/// A few numbers as they are, else the shape.
QString contentOf(const Fact& fact) {
    const Index count = fact.shape.count();
    const bool isShort = fact.shape.rank() == 0 || (!isFloating(fact.dtype) && count >= 0 && count <= 8);
    if (!isShort || fact.isPartial || fact.value.dtype() == DType::Invalid ||
        !(isPlain(fact.dtype) || fact.dtype == DType::String)) {
        return fact.shape.rank() > 0 ? dimensionsOf(fact.shape) : shown(fact.dtype);
    }
    QStringList values;
    for (Index i = 0; i < count; ++i) {
        values << shown(elementText(fact.value, i, 4));
    }
    return shortened(fact.shape.rank() == 0 ? "= " + values.front() : '[' + values.join(", ") + ']', 26);
}

std::string_view lastPartOf(std::string_view name) {
    return name.substr(name.rfind('/') + 1);
}

/// A name without an ending such as "/Relu_3", which only repeats the op's type.
std::string_view tellingName(std::string_view name, std::string_view opName) {
    // The rest of "conv2d_3/Conv2D" does tell one convolution from another.
    for (bool isOwn = true; !name.empty(); isOwn = false) {
        const std::string_view last = lastPartOf(name);
        const QString stem = shown(isOwn ? last.substr(0, last.find_last_not_of("_0123456789") + 1) : last).remove('_');
        if (stem.isEmpty() || !shown(opName).startsWith(stem, Qt::CaseInsensitive)) {
            break;
        }
        name.remove_suffix(std::min(last.size() + 1, name.size()));
    }
    return name;
}

/// Shaping the text would take most of a layout's time, and the cards' fonts have no kerning.
double widthOf(const QString& text, const QFontMetricsF& metrics) {
    double width = 0;
    for (const QChar character : text) {
        width += metrics.horizontalAdvance(character);
    }
    return width;
}

}  // namespace

CardWriter::CardWriter(const GraphParts& parts) : parts_(parts), shown_(*parts.scene.shown), graph_(*shown_.graph) {
    if (!shown_.isFunction()) {
        for (const Endpoint& output : parts.scene.analysis->entry.outputs) {
            endpoints_[output.tensor.node] = {&output, Card::Role::Output};
        }
        for (const Endpoint& input : parts.scene.analysis->entry.inputs) {
            endpoints_[input.tensor.node] = {&input, Card::Role::Input};
        }
    }
}

Card CardWriter::cardOf(const Box& box) const {
    return parts_[box.part].isGroup() ? groupCard(box.part, box.isOpen) : opCard(parts_[box.part]);
}

Card CardWriter::opCard(const Part& op) const {
    const Node& node = graph_[op.node];
    Card card{.title = shortened(shown(node.opName)), .hasProblem = !(*shown_.facts)[op.node].problem.empty()};
    const auto addFact = [&](Output tensor) {
        const Fact fact = shownFact(shown_, tensor);
        card.lines.push_back(
            {shown(fact.dtype), fact.shape.rank() > 0 || node.opName == "Const" ? contentOf(fact) : ""});
    };
    const auto endpoint = endpoints_.find(op.node);
    const bool isSource = isPlaceholder(node) || node.opName == "_Arg";
    if (endpoint != endpoints_.end() || isSource) {
        const bool isNamed = endpoint != endpoints_.end();
        card.role = isNamed ? endpoint->second.second : Card::Role::Input;
        const QString name = shortened(shown(isNamed ? withoutWrappers(endpoint->second.first->name) : op.name));
        if (!isSource && !isIdentity(node) && !name.startsWith(card.title)) {
            card.lines.push_back({card.title});
        }
        card.title = name;
        addFact(isNamed ? endpoint->second.first->tensor : Output{op.node, 0});
    } else if (const std::string_view name = tellingName(op.name, node.opName); !name.empty()) {
        card.lines.push_back({shortened(shown(name))});
    }
    if (card.role == Card::Role::Inner && (isVariable(node) || node.opName == "Const")) {
        addFact({op.node, 0});
    }
    const std::vector<Card::Line> weights = weightLines(op.node);
    card.lines.insert(card.lines.end(), weights.begin(), weights.end());
    return card;
}

std::vector<Card::Line> CardWriter::weightLines(NodeId id) const {
    constexpr std::size_t mostLines = 5;
    const std::vector<Output>& inputs = shown_.inputs[id];
    const Op* op = graph_[id].op;
    const bool hasPlainArguments = op != nullptr && op->inputArguments.size() == inputs.size();
    std::vector<Card::Line> lines;
    Index further = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i].node == noNode || shown_.isListed[inputs[i].node]) {
            continue;
        }
        if (lines.size() == mostLines) {
            ++further;
            continue;
        }
        const Node& weight = graph_[inputs[i].node];
        const std::string_view name =
            hasPlainArguments && !isVariable(weight) ? op->inputArguments[i].name : lastPartOf(weight.name);
        lines.push_back({shortened(shown(name), 22), contentOf(shownFact(shown_, inputs[i])), inputs[i]});
    }
    if (further > 0) {
        lines.push_back({"and " + countText(further) + " more"});
    }
    return lines;
}

/// Up to three, in their order: those of the most telling families.
QString CardWriter::opTypesOf(PartId group) const {
    std::vector<PartId> ops;
    const auto typeOf = [&](PartId id) -> const std::string& { return graph_[parts_[id].node].opName; };
    for (PartId id = group; id < parts_[group].end; ++id) {
        if (!parts_[id].isGroup() && std::ranges::count(ops, typeOf(id), typeOf) == 0) {
            ops.push_back(id);
        }
    }
    std::ranges::stable_sort(ops, {}, [&](PartId id) { return parts_[id].family; });
    const std::size_t all = ops.size();
    ops.resize(std::min<std::size_t>(all, 3));
    std::ranges::sort(ops);
    QStringList types;
    for (const PartId id : ops) {
        types << shortened(shown(typeOf(id)), 24);
    }
    return types.join(", ") + (all > ops.size() ? ", …" : "");
}

Card CardWriter::groupCard(PartId id, bool isOpen) const {
    const Part& group = parts_[id];
    Card card{shortened(shown(group.name), 44)};
    if (group.kind == Part::Kind::Section) {
        const std::vector<PartId>& sections = parts_[group.parent].members;
        card.title = "Section " + countText(std::ranges::find(sections, id) - sections.begin() + 1) + " of " +
                     countText(std::ssize(sections));
    }
    const double parameters = parts_.parameters[id];
    const Card::Line counts{countText(group.ops, "op"), parameters > 0 ? roughCountText(parameters) + " params" : ""};
    if (isOpen) {
        card.lines = {counts};
        return card;
    }
    card.lines.push_back({opTypesOf(id)});
    if (const std::vector<Card::Line> weights = weightLines(group.node); group.heavyOps == 1 && !weights.empty()) {
        card.lines.push_back(weights.front());
    }
    card.lines.push_back(counts);
    return card;
}

Extent CardWriter::sizeOf(const Card& card, const Box& box) const {
    constexpr double gap = 18;
    const double title = widthOf(card.title, titleMetrics_) + (parts_[box.part].isGroup() ? Card::arrowWidth : 0);
    double lines = 0;
    for (const Card::Line& line : card.lines) {
        lines = std::max(lines, widthOf(line.label, lineMetrics_) + gap + widthOf(line.value, lineMetrics_));
    }
    // An even width keeps the sides on whole pixels.
    const auto padded = [](double width) { return 2 * std::ceil(std::max(width, 70.0) / 2 + Card::margin); };
    if (box.isOpen) {
        return {padded(title + gap + lines), Card::headingHeight};
    }
    const double body = card.lines.empty() ? 0 : static_cast<double>(card.lines.size()) * Card::lineHeight + 6;
    return {padded(std::max(title, lines)), Card::headingHeight + body};
}

QString CardWriter::labelOf(Output tensor) const {
    return dimensionsOf(shown_.factOf(tensor).shape);
}

QSizeF CardWriter::sizeOf(const QString& label) const {
    return {widthOf(label, lineMetrics_) + 8, 14};
}

}  // namespace tensorscope::ui
