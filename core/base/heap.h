#pragma once

namespace tensorscope {

/// Sets the process's allocator up for tensors that come and go. A program calls it once, first of all.
void tuneHeap();

}  // namespace tensorscope
