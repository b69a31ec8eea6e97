// Makes any container throw std::bad_alloc before it outgrows the machine. A program that defines these itself
// keeps its own, as they are alone in this file.
#include "core/base/heap.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    const bool fits = std::in_range<std::int64_t>(size) && !tensorscope::shortageFor(static_cast<std::int64_t>(size));
    return fits ? std::malloc(std::max<std::size_t>(size, 1)) : nullptr;
}

void* operator new(std::size_t size) {
    if (void* memory = operator new(size, std::nothrow)) {
        return memory;
    }
    throw std::bad_alloc();
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}
