#include "core/formats/open.h"
