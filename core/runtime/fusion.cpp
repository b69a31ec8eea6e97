#include "core/runtime/fusion.h"

namespace tensorscope {

void fuse(PlanGraph& /*plan*/) {}

}  // namespace tensorscope
