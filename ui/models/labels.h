#pragma once

#include "core/tensor/shape.h"

#include <QStringList>

namespace tensorscope::ui {

/// Label i is that of class i. The file has one to a line, perhaps after its number, or is a JSON list or map.
QStringList readLabels(const std::string& path);

struct FittedLabels {
    /// One for each class, or none.
    QStringList labels;
    /// What had to be assumed, or why there are none.
    QString remark = {};
};

/// Many classifiers have a class 0 for the background that their labels lack, or the other way round.
FittedLabels fitLabels(const QStringList& labels, Index classes);

}  // namespace tensorscope::ui
