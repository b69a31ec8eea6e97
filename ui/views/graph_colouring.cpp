#include "ui/views/graph_colouring.h"

#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

/// The first entries of the list, before the measures.
enum Colouring { ByFamily, ByParameters, ByFlops, FirstMeasure };

std::vector<double> valuesByPart(const GraphParts& parts, const NodeMeasure& measure) {
    std::vector<double> values(parts.hierarchy.parts.size(), std::nan(""));
    for (auto id = static_cast<PartId>(values.size()) - 1; id > 0 && !parts.scene.shown->isFunction(); --id) {
        if (!parts[id].isGroup() && parts[id].node < std::ssize(measure.values)) {
            values[id] = measure.values[parts[id].node];
        }
        double& total = values[parts[id].parent];
        total = measure.addsUp && !std::isnan(total + values[id]) ? total + values[id] : std::fmax(total, values[id]);
    }
    return values;
}

}  // namespace

GraphColouring::GraphColouring(const NodeMeasures& measures, const std::function<void()>& changed)
    : QObject(makeComboBox("Colour by")), measures_(measures) {
    connect(box(), &QComboBox::activated, this, changed);
    connect(&measures, &NodeMeasures::changed, this, [this, changed] {
        list();
        changed();
    });
    list();
}

void GraphColouring::list() {
    const QString chosen = box()->currentText();
    box()->clear();
    box()->addItems({"Colour: Family", "Colour: Parameters", "Colour: FLOPs"});
    for (const NodeMeasure& measure : measures_.all()) {
        box()->addItem("Colour: " + measure.title);
    }
    box()->setCurrentIndex(std::max(box()->findText(chosen), 0));
}

Shading GraphColouring::shadingOf(const GraphParts& parts) const {
    const int choice = box()->currentIndex();
    if (choice >= FirstMeasure) {
        const NodeMeasure& measure = measures_.all()[choice - FirstMeasure];
        return {valuesByPart(parts, measure), measure.text};
    }
    return choice == ByFamily ? Shading{}
                              : Shading{choice == ByParameters ? parts.parameters : parts.flops, roughCountText};
}

}  // namespace tensorscope::ui
