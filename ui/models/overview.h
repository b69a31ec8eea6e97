#pragma once

#include "ui/models/table.h"
#include "ui/state/scene.h"

#include <vector>

namespace tensorscope::ui {

/// What a model is, at a glance.
struct Overview {
    struct Figure {
        QString value;
        QString label;
        QString detail = {};
    };
    struct Remark {
        Tone tone;
        QString text;
    };
    struct Section {
        QString title;
        TablePointer table;
        /// It may share a row with the next one.
        bool isNarrow = false;
    };

    std::vector<Figure> figures;
    /// Whether it can run, and what the user should know.
    std::vector<Remark> remarks;
    std::vector<Section> sections;
};

Overview overviewOf(const Scene& scene);

}  // namespace tensorscope::ui
