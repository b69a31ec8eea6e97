#pragma once

#include "app/command.h"

namespace tensorscope {

Command windowCommand();
Command infoCommand();
Command opsCommand();
Command varsCommand();
Command dumpCommand();
Command runCommand();
Command evalCommand();
Command diffCommand();
Command checkCommand();
Command convertCommand();
Command editCommand();
Command testCommand();
Command screenshotCommand();
Command registryCommand();

}  // namespace tensorscope
