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
    /// "overview", "graph", "ops", "variables", "tensor", "compare", "debug" or "profile"; empty for the default.
    std::string view;
    /// The name of an op, a tensor or a variable; may be empty.
    std::string selection;
    /// For the search box; may be empty.
    std::string search;
    /// A file for the Compare view; may be empty.
    std::string other;
    /// The texts of buttons or tabs, which are clicked last of all.
    std::vector<std::string> clicks;
    bool runs = false;
    bool isDark = false;
    int width = 0;
    int height = 0;
};

/// Renders the real window off screen, once its work is done, writes the picture and ends the process.
/// Throws on bad input.
[[noreturn]] void takeScreenshot(const Screenshot& request);

}  // namespace tensorscope::ui
