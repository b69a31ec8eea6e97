#include "core/base/memory.h"

#include "core/base/block_pool.h"
#include "core/base/error.h"
#include "core/base/heap.h"
#include "core/base/text.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <limits>

namespace tensorscope {
namespace {

#ifdef TENSORSCOPE_SANITIZED
/// The address sanitizer sees the ends only of a block that stands alone.
constexpr std::int64_t smallRequest = -1;
constexpr std::size_t vectorAlignment = 1;
#else
constexpr std::size_t vectorAlignment = 64;
constexpr std::int64_t smallRequest = 960;
#endif
constexpr std::int64_t hugePageSize = std::int64_t{2} << 20;
/// A thread takes this much before the system is asked again, and this much is left free for that.
constexpr std::int64_t askingInterval = std::int64_t{64} << 20;
constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

thread_local std::int64_t allowance = askingInterval;
std::atomic<std::int64_t> largestRequest = unlimited;
/// The system counts these only once they are written.
std::atomic<std::int64_t> tensorBytes = 0;

/// The number after `label` in a file that has one on each line; with no label, the file's only number.
std::optional<std::int64_t> numberIn(const std::string& path, std::string_view label = {}) {
    std::ifstream file(path);
    for (std::string word; !label.empty() && file >> word && word != label;) {
        file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
    std::int64_t number = 0;
    return file >> number ? std::optional(number) : std::nullopt;
}

/// As "/a/b", or empty.
std::string controlGroup(const std::string& root) {
    constexpr std::string_view unified = "0::";
    std::ifstream file(root + "/proc/self/cgroup");
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(unified)) {
            return line.substr(unified.size());
        }
    }
    return {};
}

/// Cached files count as used, but give way.
std::int64_t availableInGroup(const std::string& folder) {
    const auto limit = numberIn(folder + "/memory.max");
    if (!limit) {
        return unlimited;
    }
    const auto cached = [&](std::string_view label) { return numberIn(folder + "/memory.stat", label).value_or(0); };
    return *limit - numberIn(folder + "/memory.current").value_or(0) + cached("active_file") + cached("inactive_file");
}

std::int64_t unwrittenTensorBytes() {
    const std::int64_t promised = tensorBytes;
    return promised < askingInterval
               ? 0
               : std::max<std::int64_t>(promised - numberIn("/proc/self/status", "RssAnon:").value_or(0) * 1024, 0);
}

/// Touching new memory in small pages takes longer than filling it.
void preferHugePages(void* memory, std::size_t size) {
    if (std::align(hugePageSize, 0, memory, size) != nullptr) {
        madvise(memory, size, MADV_HUGEPAGE);
    }
}

/// Has room to be aligned. The blocks that posix_memalign gives are too small for the same request once they are free.
void* newBlock(std::int64_t size) {
    requireMemory(size);
    const std::size_t space = size + vectorAlignment - 1;
    void* const block = std::malloc(space);
    if (block == nullptr) {
        fail("{} of memory are needed, but not available", byteCountText(size));
    }
    if (size >= hugePageSize) {
        preferHugePages(block, space);
    }
    return block;
}

}  // namespace

// Each thread gets a heap of its own, and freed blocks are merged at once instead of a million in one go.
void avoidHeapPauses() {
    constexpr int mostHeaps = 128;
    mallopt(M_ARENA_MAX, mostHeaps);
    mallopt(M_MXFAST, 0);
}

// By default, glibc returns each large block to the system, and the next op pays to touch new pages again.
void tuneHeap() {
    constexpr int reserve = 256 << 20;
    constexpr int step = 1 << 20;
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, reserve + reserve / 4);
    // One request grows the heap by the whole reserve, which costs nothing until it is used.
    mallopt(M_TOP_PAD, reserve);
    void* volatile start = std::malloc(step);
    preferHugePages(start, reserve);
    std::free(start);
    mallopt(M_TOP_PAD, step);
}

std::int64_t availableMemory(const std::string& root) {
    const auto kibibytes = numberIn(root + "/proc/meminfo", "MemAvailable:");
    std::int64_t available = kibibytes ? *kibibytes * 1024 : unlimited;
    const std::string group = controlGroup(root) + "/";
    for (std::size_t end = 0; end < group.size(); ++end) {
        if (group[end] == '/') {
            available = std::min(available, availableInGroup(root + "/sys/fs/cgroup" + group.substr(0, end)));
        }
    }
    return available;
}

std::optional<std::int64_t> shortageFor(std::int64_t size) {
    if (const std::int64_t largest = largestRequest.load(std::memory_order_relaxed); size > largest) {
        return largest;
    }
    if (size <= allowance) {
        allowance -= std::max<std::int64_t>(size, 0);
        // GCC would write std::nullopt as a byte and read it as a word, which stalls every allocation.
        static constexpr std::optional<std::int64_t> none;
        return none;
    }
    allowance = askingInterval;  // first, since asking allocates too
    const std::int64_t left = std::max<std::int64_t>(availableMemory() - unwrittenTensorBytes() - askingInterval, 0);
    return size > left ? std::optional(left) : std::nullopt;
}

void spareThisThread() {
    allowance = unlimited;
}

std::int64_t limitAllocations(std::int64_t largest) {
    return largestRequest.exchange(largest);
}

void requireMemory(std::int64_t size) {
    if (const auto left = shortageFor(size)) {
        fail("{} of memory are needed, but only {} are available", byteCountText(size), byteCountText(*left));
    }
}

std::shared_ptr<std::byte> allocateBytes(std::int64_t size) {
    if (size <= smallRequest) {
        // One allocation instead of two, which counts in graphs of many tiny tensors.
        const auto memory = std::make_shared_for_overwrite<std::max_align_t[]>(size / sizeof(std::max_align_t) + 1);
        return {memory, reinterpret_cast<std::byte*>(memory.get())};
    }
    const std::int64_t capacity = BlockPool::capacityFor(size);
    void* const kept = BlockPool::take(capacity);
    void* const block = kept != nullptr ? kept : newBlock(capacity);
    tensorBytes.fetch_add(capacity, std::memory_order_relaxed);
    void* memory = static_cast<std::byte*>(block) + (capacity - size) / 2;
    std::size_t space = size + vectorAlignment - 1;
    return {static_cast<std::byte*>(std::align(vectorAlignment, size, memory, space)),
            [block, capacity](void* /*aligned*/) {
                tensorBytes.fetch_sub(capacity, std::memory_order_relaxed);
                BlockPool::release(block, capacity);
            }};
}

}  // namespace tensorscope
