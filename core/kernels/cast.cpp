#include "core/kernels/cast.h"
