#pragma once

#include "core/graph/graph.h"

#include <QObject>

#include <functional>
#include <vector>

namespace tensorscope::ui {

/// A number for each node, by which the graph view can colour them.
struct NodeMeasure {
    /// As the "Colour by" list shows it, such as "Time".
    QString title;
    /// Indexed by the NodeIds of the network's graph. NaN, or past the end, is a node without a number.
    std::vector<double> values;
    /// Words one value.
    std::function<QString(double)> text;
    /// A group has the sum of its ops' numbers; else the greatest.
    bool addsUp = true;
};

/// The measures that runs and other work have supplied for one model.
class NodeMeasures : public QObject {
    Q_OBJECT

public:
    const std::vector<NodeMeasure>& all() const { return measures_; }

    /// Replaces the one of the same title.
    void offer(NodeMeasure measure);
    void withdraw(const QString& title);

signals:
    void changed();

private:
    std::vector<NodeMeasure> measures_;
};

}  // namespace tensorscope::ui
