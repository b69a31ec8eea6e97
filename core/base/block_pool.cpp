#include "core/base/block_pool.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <span>
#include <utility>

namespace tensorscope {
namespace {

/// Smaller tensors are not shared among workers, and larger ones do not stay in a cache.
constexpr std::int64_t smallestBlock = 32 << 10;
#ifdef TENSORSCOPE_SANITIZED
/// The address sanitizer sees the ends and the life only of a block that serves one tensor.
constexpr std::int64_t largestBlock = 0;
#else
constexpr std::int64_t largestBlock = 8 << 20;
#endif
constexpr std::int64_t mostBytes = 64 << 20;

thread_local BlockPool* current = nullptr;

bool isServed(std::int64_t size) {
    return current != nullptr && size > smallestBlock / 2 && size <= largestBlock;
}

}  // namespace

BlockPool::Use::Use(BlockPool* pool) : outer_(std::exchange(current, pool)) {}

BlockPool::Use::~Use() {
    current = outer_;
}

BlockPool::~BlockPool() {
    for (const Block& block : std::span(blocks_).first(count_)) {
        std::free(block.memory);
    }
}

std::int64_t BlockPool::capacityFor(std::int64_t size) {
    return isServed(size) ? static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(size))) : size;
}

// The block that was released last is the likeliest to be cached.
void* BlockPool::take(std::int64_t capacity) {
    if (!isServed(capacity)) {
        return nullptr;
    }
    const std::span blocks = std::span(current->blocks_).first(current->count_);
    const auto found = std::ranges::find(blocks.rbegin(), blocks.rend(), capacity, &Block::capacity);
    if (found == blocks.rend()) {
        return nullptr;
    }
    void* const memory = found->memory;
    std::shift_left(found.base() - 1, blocks.end(), 1);
    --current->count_;
    current->bytes_ -= capacity;
    return memory;
}

void BlockPool::release(void* block, std::int64_t capacity) noexcept {
    if (!isServed(capacity) || capacityFor(capacity) != capacity || current->count_ == std::ssize(current->blocks_) ||
        current->bytes_ + capacity > mostBytes) {
        std::free(block);
        return;
    }
    current->blocks_[current->count_++] = {block, capacity};
    current->bytes_ += capacity;
}

}  // namespace tensorscope
