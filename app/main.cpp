#include "app/command_line.h"
#include "app/commands.h"
#include "core/base/heap.h"

int main(int argc, char** argv) {
    using namespace tensorscope;
    tuneHeap();
    const std::vector<Command> commands{
        windowCommand(), infoCommand(), opsCommand(),        varsCommand(),     dumpCommand(),
        runCommand(),    evalCommand(), diffCommand(),       checkCommand(),    convertCommand(),
        editCommand(),   testCommand(), screenshotCommand(), registryCommand(),
    };
    return static_cast<int>(runCommandLine(commands, {argv + 1, argv + argc}));
}
