#include "ui/models/graph_cards.h"

#include "core/base/result.h"
#include "core/model/tracing.h"
#include "core/tensor/value_text.h"
#include "ui/models/ops_table.h"
#include "ui/style/wording.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

using LineKind = Card::Line::Kind;

constexpr std::size_t mostLines = 5;

QString shortened(const QString& text, qsizetype longest = 32) {
    return text.size() <= longest ? text : text.left(longest / 3) + "…" + text.right(longest - longest / 3 - 1);
}

QString dimensionsOf(const Shape& shape) {
    QStringList sizes;
    for (const Index size : shape) {
        sizes << (size == unknownSize ? QString("?") : QString::number(size));
    }
    return shortened(sizes.join("×"));
}

/// A few numbers as they are, else the shape. Sizes are listed even if only a run will tell them.
QString contentOf(const Fact& fact, bool isSizes = false) {
    const Index count = fact.shape.count();
    const bool isShort = fact.shape.rank() == 0 || (!isFloating(fact.dtype) && count >= 0 && count <= 8);
    const bool isKnown = fact.value.dtype() != DType::Invalid;
    if (!isShort ||
        !(isKnown ? isPlain(fact.dtype) || fact.dtype == DType::String : isInteger(fact.dtype) && isSizes)) {
        return fact.shape.rank() > 0 ? dimensionsOf(fact.shape) : shown(fact.dtype);
    }
    QStringList values;
    for (Index i = 0; i < count; ++i) {
        const bool isOpen =
            !isKnown || (fact.isPartial && fact.value.toDouble(i) == static_cast<double>(unknownElement));
        values << (isOpen ? QString("?") : shown(elementText(fact.value, i, 4)));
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

void cutOff(std::vector<Card::Line>& lines, std::size_t all) {
    if (all > lines.size()) {
        lines.push_back({"and " + countText(static_cast<Index>(all - lines.size())) + " more"});
    }
}

/// What the op calls each of its inputs; nothing if that cannot be told.
std::vector<std::string_view> argumentNames(const Node& node) {
    std::vector<std::string_view> names;
    const auto ports = attempt([&] { return node.op != nullptr ? node.inputPorts() : std::vector<Port>(); });
    for (const Port& port : ports.value_or(std::vector<Port>())) {
        names.push_back(port.argument->name);
    }
    return names;
}

}  // namespace

CardWriter::CardWriter(const GraphParts& parts)
    : parts_(parts),
      shown_(*parts.scene.shown),
      graph_(*shown_.graph),
      library_(parts.scene.contents->network->library()) {
    for (const std::string& name : library_.names()) {
        functionNumbers_.emplace(name, static_cast<int>(functionNumbers_.size()));
    }
}

Card CardWriter::cardOf(const Box& box) const {
    return parts_[box.part].isGroup() ? groupCard(box.part, box.isOpen) : opCard(parts_[box.part]);
}

Card::Line CardWriter::typeLine(Output tensor) const {
    const Fact fact = shownFact(shown_, tensor);
    return {shown(fact.dtype), fact.shape.rank() > 0 || graph_[tensor.node].opName == "Const" ? contentOf(fact) : ""};
}

Card CardWriter::endCard(const Part& op, const GraphEnd& end) const {
    const Node& node = graph_[op.node];
    const bool isOnlyEnd = isPlaceholder(node) || isIdentity(node) || node.opName == "_Arg";
    const auto nameOf = [](const Endpoint& endpoint) { return shortened(shown(withoutWrappers(endpoint.name))); };
    Card card{.title = end.endpoints.size() == 1 ? nameOf(end.endpoints[0])
                       : end.isInput             ? "Inputs"
                                                 : "Outputs",
              .isEnd = true};
    if (const QString type = shortened(shown(node.opName)); !isOnlyEnd && !nameOf(end.endpoints[0]).startsWith(type)) {
        card.lines.push_back({type, {}, LineKind::Name});
    }
    if (end.endpoints.size() == 1) {
        card.lines.push_back(typeLine(end.endpoints[0].tensor));
        return card;
    }
    const std::size_t all = card.lines.size() + end.endpoints.size();
    for (const Endpoint& endpoint : std::span(end.endpoints).first(std::min(end.endpoints.size(), 2 * mostLines))) {
        const Card::Line type = typeLine(endpoint.tensor);
        card.lines.push_back({nameOf(endpoint), (type.label + ' ' + type.value).trimmed(), LineKind::Detail,
                              Item::ofOp(shown_.choice, endpoint.tensor)});
    }
    cutOff(card.lines, all);
    return card;
}

Card CardWriter::opCard(const Part& op) const {
    const Node& node = graph_[op.node];
    Card card{shortened(shown(node.opName))};
    if (const auto end = parts_.ends.find(op.node); end != parts_.ends.end()) {
        card = endCard(op, end->second);
    } else {
        if (const std::string_view name = tellingName(op.name, node.opName); !name.empty()) {
            card.lines.push_back({shortened(shown(name)), {}, LineKind::Name});
        }
        if (isVariable(node) || node.opName == "Const") {
            card.lines.push_back(typeLine({op.node, 0}));
        }
    }
    card.hasProblem = !(*shown_.facts)[op.node].problem.empty();
    std::ranges::move(functionLines(node), std::back_inserter(card.lines));
    std::ranges::move(inputLines(op.node), std::back_inserter(card.lines));
    return card;
}

std::vector<Card::Line> CardWriter::functionLines(const Node& node) const {
    std::vector<Card::Line> lines;
    if (isIdentity(node) || functionNumbers_.empty()) {
        return lines;
    }
    std::vector<std::string> called = calledFunctions(node, library_);
    std::erase_if(called, [this](const std::string& name) { return !functionNumbers_.contains(name); });
    for (const std::string& name : std::span(called).first(std::min(called.size(), mostLines))) {
        const auto attribute = std::ranges::find_if(node.attributes.all(), [&](const Attribute& each) {
            const auto* function = std::get_if<FunctionName>(&each.value);
            return function != nullptr && function->name == name && each.name != "f";
        });
        lines.push_back({attribute != node.attributes.all().end() ? shortened(shown(attribute->name), 22) : "calls",
                         shortened(shown(name).remove("__inference_"), 26), LineKind::Function,
                         Item::ofGraph({GraphChoice::Kind::Function, functionNumbers_.at(name)})});
    }
    cutOff(lines, called.size());
    return lines;
}

std::vector<Card::Line> CardWriter::inputLines(NodeId id) const {
    const std::vector<Output>& inputs = shown_.inputs[id];
    std::vector<std::size_t> folded;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i].node != noNode && !parts_.folding.isDrawn(inputs[i].node) &&
            shown_.factOf(inputs[i]).shape.count() != 0) {
            folded.push_back(i);
        }
    }
    const std::size_t all = folded.size();
    if (all > mostLines) {
        // A loop's weights say more than its counters.
        std::ranges::stable_partition(folded,
                                      [&](std::size_t i) { return shownFact(shown_, inputs[i]).shape.rank() != 0; });
        folded.resize(mostLines);
    }
    const std::vector<std::string_view> arguments =
        all > 0 ? argumentNames(graph_[id]) : std::vector<std::string_view>();
    std::vector<Card::Line> lines;
    for (const std::size_t i : folded) {
        const Output origin = parts_.folding.originOf(graph_, inputs[i]);
        const Node& source = graph_[origin.node];
        const bool hasOwnName = isVariable(source) || source.opName == "_Arg";
        const std::string_view name = hasOwnName || i >= arguments.size() ? lastPartOf(source.name) : arguments[i];
        lines.push_back({shortened(shown(name).remove("_readvariableop_resource"), 22),
                         contentOf(shownFact(shown_, inputs[i]), !hasOwnName), LineKind::Detail,
                         parts_.scene.linkTo(origin)});
    }
    cutOff(lines, all);
    return lines;
}

/// Up to three that fit on a line, in their order: those of the most telling families.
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
    std::size_t kept = 0;
    for (std::size_t letters = 0; kept < std::min<std::size_t>(all, 3); ++kept) {
        letters += typeOf(ops[kept]).size();
        if (kept > 0 && letters > 28) {
            break;
        }
    }
    ops.resize(kept);
    std::ranges::sort(ops);
    QStringList types;
    for (const PartId id : ops) {
        types << shortened(shown(typeOf(id)), 24);
    }
    return types.join(", ") + (all > ops.size() ? ", …" : "");
}

Card CardWriter::groupCard(PartId id, bool isOpen) const {
    const Part& group = parts_[id];
    Card card{shortened(shown(group.name), isOpen ? 44 : 30)};
    if (group.kind == Part::Kind::Section) {
        const std::vector<PartId>& sections = parts_[group.parent].members;
        card.title = "Section " + countText(std::ranges::find(sections, id) - sections.begin() + 1) + " of " +
                     countText(std::ssize(sections));
    }
    const double parameters = parts_.parameters[id];
    const Card::Line counts{countText(group.ops, "op"), parameters > 0 ? roughCountText(parameters) + " params" : "",
                            LineKind::Counts};
    if (isOpen) {
        card.lines = {counts};
        return card;
    }
    card.lines.push_back({opTypesOf(id)});
    if (const std::vector<Card::Line> weights = inputLines(group.node); group.heavyOps == 1 && !weights.empty()) {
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
    const QString label = dimensionsOf(shown_.factOf(tensor).shape);
    return label == "?" ? QString() : label;
}

QSizeF CardWriter::sizeOf(const QString& label) const {
    return {widthOf(label, lineMetrics_) + 8, 14};
}

}  // namespace tensorscope::ui
