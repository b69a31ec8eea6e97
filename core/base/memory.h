#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace tensorscope {

/// Uninitialized memory, aligned for any number and, unless small, to a cache line.
/// Throws an Error when the machine has too little.
std::shared_ptr<std::byte> allocateBytes(std::int64_t size);

/// Throws an Error unless `size` more bytes fit in memory. Call it before growing a container by an amount
/// that a file or a tensor's value dictates.
void requireMemory(std::int64_t size);

}  // namespace tensorscope
