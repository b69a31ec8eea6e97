#pragma once

#include "ui/models/graph_picture.h"

#include <QFontMetricsF>

namespace tensorscope::ui {

/// Words and measures the cards and labels of a graph.
class CardWriter {
public:
    explicit CardWriter(const GraphParts& parts);

    Card cardOf(const Box& box) const;
    Extent sizeOf(const Card& card, const Box& box) const;
    /// The tensor's shape; empty if that says nothing.
    QString labelOf(Output tensor) const;
    QSizeF sizeOf(const QString& label) const;

private:
    Card opCard(const Part& op) const;
    Card groupCard(PartId id, bool isOpen) const;
    Card endCard(const Part& op, const GraphEnd& end) const;
    Card::Line typeLine(Output tensor) const;
    /// For the inputs that have no box.
    std::vector<Card::Line> inputLines(NodeId id) const;
    std::vector<Card::Line> functionLines(const Node& node) const;
    QString opTypesOf(PartId group) const;

    const GraphParts& parts_;
    const ShownGraph& shown_;
    const Graph& graph_;
    const FunctionLibrary& library_;
    std::unordered_map<std::string_view, int> functionNumbers_;
    QFontMetricsF titleMetrics_{Card::titleFont()};
    QFontMetricsF lineMetrics_{Card::lineFont()};
};

}  // namespace tensorscope::ui
