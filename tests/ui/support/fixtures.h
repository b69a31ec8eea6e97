#pragma once

#include "core/base/progress.h"
#include "core/formats/open.h"

#include <QString>

// What several tests of the window open, and the controls that they look for.
namespace tensorscope::ui {

constexpr auto digits = "resources/samples/digits/saved_model.pb";
constexpr auto initializersSample = "resources/samples/initializers.meta";

constexpr auto ops = "Table of ops";
constexpr auto variables = "Table of variables";
constexpr auto searchBox = "Search the model";

/// What is on disk, whatever the window shows.
inline Snapshot reopen(const QString& path) {
    Progress progress;
    return openModel(path.toStdString(), progress);
}

}  // namespace tensorscope::ui
