#include "core/base/memory.h"

#include "core/base/error.h"
#include "core/base/heap.h"
#include "core/base/text.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <limits>

namespace tensorscope {
namespace {

constexpr std::int64_t vectorAlignment = 64;
constexpr std::int64_t smallRequest = 960;
constexpr std::int64_t hugePageSize = std::int64_t{2} << 20;
/// Smaller requests are not worth asking the system about.
constexpr std::int64_t largeRequest = std::int64_t{256} << 20;

std::int64_t availableMemory() {
    std::ifstream info("/proc/meminfo");
    std::string field;
    for (std::int64_t kibibytes = 0; info >> field >> kibibytes; std::getline(info, field)) {
        if (field == "MemAvailable:") {
            return kibibytes * 1024;
        }
    }
    return std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
}

/// Touching new memory in small pages takes longer than filling it.
void preferHugePages(void* memory, std::size_t size) {
    if (std::align(hugePageSize, 0, memory, size) != nullptr) {
        madvise(memory, size, MADV_HUGEPAGE);
    }
}

}  // namespace

// By default, glibc returns each large block to the system, and the next op pays to touch new pages again.
void tuneHeap() {
    constexpr int reserve = 256 << 20;
    constexpr int step = 1 << 20;
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, reserve + reserve / 4);
    // One request grows the heap by the whole reserve, which costs nothing until it is used.
    mallopt(M_TOP_PAD, reserve);
    void* volatile start = std::malloc(step);
    preferHugePages(start, reserve);
    std::free(start);
    mallopt(M_TOP_PAD, step);
}

// The system grants more than it has and kills the process when the pages are used, so ask first.
void requireMemory(std::int64_t size) {
    if (size >= largeRequest) {
        const std::int64_t available = availableMemory();
        require(size <= available, "{} of memory are needed, but only {} are available", byteCountText(size),
                byteCountText(available));
    }
}

std::shared_ptr<std::byte> allocateBytes(std::int64_t size) {
    if (size <= smallRequest) {
        // One allocation instead of two, which counts in graphs of many tiny tensors.
        const auto memory = std::make_shared_for_overwrite<std::max_align_t[]>(size / sizeof(std::max_align_t) + 1);
        return {memory, reinterpret_cast<std::byte*>(memory.get())};
    }
    requireMemory(size);
    void* memory = nullptr;
    if (posix_memalign(&memory, vectorAlignment, size) != 0) {
        fail("{} of memory are needed, but not available", byteCountText(size));
    }
    if (size >= hugePageSize) {
        preferHugePages(memory, size);
    }
    return {static_cast<std::byte*>(memory), std::free};
}

}  // namespace tensorscope
