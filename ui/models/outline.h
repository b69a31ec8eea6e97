#pragma once

#include "ui/models/table.h"
#include "ui/state/scene.h"

#include <vector>

namespace tensorscope::ui {

/// A model as a tree. No entry has so many children that opening it would stall the window.
struct Outline {
    struct Entry {
        Cell cell;
        std::optional<Item> item = {};
        /// It starts out open.
        bool isOpen = false;
        /// The end of its text only repeats its op's type, and so is the part to cut.
        bool endsInType = false;
        int parent = 0;
        /// Its position among its parent's children.
        int row = 0;
        std::vector<int> children = {};
    };

    /// In the order in which they show. The first is the root, which does not.
    std::vector<Entry> entries = std::vector<Entry>(1);
};

/// With a filter, only what matches it, which includes the ops that only the raw graph has.
Outline outlineOf(const Scene& scene, const Query& filter, const Progress& progress);

}  // namespace tensorscope::ui
