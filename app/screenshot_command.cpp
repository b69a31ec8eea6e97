#include "app/commands.h"
#include "app/model_options.h"
#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "ui/shell/launch.h"

namespace tensorscope {
namespace {

constexpr Option pictureOption{.name = "-o,--output",
                               .value = "OUT",
                               .help = "The picture to write, such as window.png; a .svg holds the whole graph alone",
                               .isRequired = true};
constexpr Option viewOption{"--view", "V",
                            "overview (the default), graph, ops, variables, tensor, debug, profile or compare"};
constexpr Option selectOption{"--select", "NAME", "An op, a tensor or a variable to select"};
constexpr Option searchOption{"--search", "TEXT", "What to type into the search box"};
constexpr Option compareOption{"--compare", "FILE", "Another model or checkpoint, for the compare view"};
constexpr Option clickOption{
    .name = "--click", .value = "TEXT", .help = "A button or a tab to click, last of all", .repeats = true};
constexpr Option runOption{.name = "--run", .help = "Run the model first, on its prefilled inputs"};
constexpr Option darkOption{.name = "--dark", .help = "Use the dark theme"};
constexpr Option sizeOption{"--size", "WxH", "In pixels; 1440x900 by default"};

int sideOf(std::string_view size, std::size_t which) {
    constexpr int least = 200;
    constexpr int most = 8000;
    const std::vector<std::string_view> sides = split(size, 'x');
    const int side = sides.size() == 2 ? parseNumber<int>(sides[which]).value_or(0) : 0;
    require(side >= least && side <= most, "--size takes WxH with sides from {} to {}, not '{}'", least, most, size);
    return side;
}

ExitStatus screenshot(const Arguments& arguments, Console& /*console*/) {
    const std::string size = arguments.has(sizeOption) ? arguments.text(sizeOption) : "1440x900";
    ui::takeScreenshot({.model = arguments.text(fileOption),
                        .output = arguments.text(pictureOption),
                        .view = arguments.text(viewOption),
                        .selection = arguments.text(selectOption),
                        .search = arguments.text(searchOption),
                        .other = arguments.text(compareOption),
                        .clicks = arguments.all(clickOption),
                        .runs = arguments.has(runOption),
                        .isDark = arguments.has(darkOption),
                        .width = sideOf(size, 0),
                        .height = sideOf(size, 1)});
}

}  // namespace

Command screenshotCommand() {
    return {"screenshot",
            "Render the window off screen, once its work is done",
            {fileOption, pictureOption, viewOption, selectOption, searchOption, compareOption, clickOption, runOption,
             darkOption, sizeOption},
            "  tensorscope screenshot saved_model/ -o overview.png\n"
            "  tensorscope screenshot saved_model/ -o relu.png --run --view tensor --select conv1/Relu --dark",
            screenshot};
}

}  // namespace tensorscope
