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
        int parent = 0;
        /// Its position among its parent's children.
        int row = 0;
        std::vector<int> children = {};
    };

    /// The first is the root, which is not shown.
    std::vector<Entry> entries = std::vector<Entry>(1);
};

/// With a filter, only what matches it, which includes the ops that only the raw graph has.
Outline outlineOf(const Scene& scene, const WordFilter& filter, const Progress& progress);

}  // namespace tensorscope::ui
