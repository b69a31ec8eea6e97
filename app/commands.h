#pragma once

#include "app/command.h"

namespace tensorscope {

Command infoCommand();
Command opsCommand();
Command varsCommand();
Command dumpCommand();
Command runCommand();
Command convertCommand();
Command testCommand();
Command registryCommand();

}  // namespace tensorscope
