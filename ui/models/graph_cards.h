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
    std::vector<Card::Line> weightLines(NodeId id) const;
    QString opTypesOf(PartId group) const;

    const GraphParts& parts_;
    const ShownGraph& shown_;
    const Graph& graph_;
    std::unordered_map<NodeId, std::pair<const Endpoint*, Card::Role>> endpoints_;
    QFontMetricsF titleMetrics_{Card::titleFont()};
    QFontMetricsF lineMetrics_{Card::lineFont()};
};

}  // namespace tensorscope::ui
