#pragma once

#include "ui/shell/launch.h"
#include "ui/state/scene.h"

#include <future>

namespace tensorscope::ui {

/// The part of takeScreenshot() that needs Qt to be running.
[[noreturn]] void writeScreenshot(const Screenshot& request, std::future<Scene>& opening);

}  // namespace tensorscope::ui
