#pragma once

#include <array>
#include <cstdint>

namespace tensorscope {

/// Keeps the memory of tensors from one op, and one run, to the next.
///
/// The heap would cut a freed block anew for each size, so that a worker often wrote where another just had, and
/// waited for that core's cache. Here a block's size is a power of two, and its tensor lies in its middle, so each
/// worker finds its share of a tensor about where its share of the last one was.
class BlockPool {
public:
    /// While it lives, allocateBytes uses that pool on this thread, or none.
    class Use {
    public:
        explicit Use(BlockPool* pool);
        ~Use();
        Use(const Use&) = delete;
        Use& operator=(const Use&) = delete;

    private:
        BlockPool* outer_;
    };

    BlockPool() = default;
    ~BlockPool();
    BlockPool(const BlockPool&) = delete;
    BlockPool& operator=(const BlockPool&) = delete;

    /// `size`, rounded up if this thread's pool serves it.
    static std::int64_t capacityFor(std::int64_t size);
    /// Null if this thread's pool has no such block.
    static void* take(std::int64_t capacity);
    /// Keeps or frees a block from malloc.
    static void release(void* block, std::int64_t capacity) noexcept;

private:
    struct Block {
        void* memory;
        std::int64_t capacity;
    };

    std::array<Block, 64> blocks_;
    int count_ = 0;
    std::int64_t bytes_ = 0;
};

}  // namespace tensorscope
