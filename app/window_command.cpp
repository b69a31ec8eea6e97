#include "app/commands.h"
#include "ui/shell/launch.h"

namespace tensorscope {
namespace {

constexpr Option filesOption{
    .name = "FILE", .help = "Models, checkpoints or tensor files, each for a tab", .repeats = true};

ExitStatus openWindow(const Arguments& arguments, Console& /*console*/) {
    ui::runWindow(arguments.all(filesOption));
    return ExitStatus::Fine;
}

}  // namespace

Command windowCommand() {
    return {
        "", "Open the window", {filesOption}, "  tensorscope\n  tensorscope saved_model/ model.ckpt-100", openWindow};
}

}  // namespace tensorscope
