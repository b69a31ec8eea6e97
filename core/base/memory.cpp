#include "core/base/memory.h"

#include "core/base/error.h"
#include "core/base/text.h"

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

}  // namespace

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
    const bool isHuge = size >= hugePageSize;
    void* memory = nullptr;
    if (posix_memalign(&memory, isHuge ? hugePageSize : vectorAlignment, size) != 0) {
        fail("{} of memory are needed, but not available", byteCountText(size));
    }
    if (isHuge) {
        // Touching new memory in small pages takes longer than filling it.
        madvise(memory, size, MADV_HUGEPAGE);
    }
    return {static_cast<std::byte*>(memory), std::free};
}

}  // namespace tensorscope
