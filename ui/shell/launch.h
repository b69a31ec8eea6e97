#pragma once

#include <string>
#include <vector>

// The window as the command line sees it, which needs nothing of Qt.
namespace tensorscope::ui {

/// Shows the window with these files open, until it is closed.
/// Without a display it ends the process with a message.
void runWindow(const std::vector<std::string>& paths);

struct Screenshot {
    std::string model;
    std::string output;
    /// "overview", "graph", "ops", "variables" or "tensor"; empty for the default.
    std::string view;
    /// The name of an op, a tensor or a variable; may be empty.
    std::string selection;
    bool runs = false;
    bool isDark = false;
    int width = 0;
    int height = 0;
};

/// Renders the real window off screen, once its work is done, and writes the picture. Throws on bad input.
void takeScreenshot(const Screenshot& request);

}  // namespace tensorscope::ui
