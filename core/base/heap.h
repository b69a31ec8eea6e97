#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tensorscope {

/// Sets the process's allocator up for tensors that come and go. A program calls it once, first of all.
void tuneHeap();
/// Keeps a window's thread from waiting for memory while a worker builds or frees a large model. Call it before any
/// thread starts.
void avoidHeapPauses();

/// What the machine and the process's control groups can still give. `root` holds `proc` and `sys`.
std::int64_t availableMemory(const std::string& root = {});

/// The bytes that are left, if `size` more do not fit. The system grants more than it has and kills the process when
/// the pages are used, so every allocation asks here first, and now and then this asks the system.
std::optional<std::int64_t> shortageFor(std::int64_t size);

/// Lets the calling thread allocate while memory is short, since an event loop cannot recover from a refusal.
void spareThisThread();

/// Refuses each larger request, as if memory were short, and gives the limit that held before.
std::int64_t limitAllocations(std::int64_t largest);

}  // namespace tensorscope
