#pragma once

#include "ui/models/table.h"
#include "ui/state/scene.h"

namespace tensorscope::ui {

/// All that a scene says about one Item.
struct Properties {
    QString title;
    QString subtitle;
    /// Labels and values under headings. A row's item is where its link leads.
    TablePointer rows;
};

Properties propertiesOf(const Scene& scene, const Item& item);

/// The nine fields, under their names in the message.
TablePointer variableDefTable(const VariableDef& def);

}  // namespace tensorscope::ui
