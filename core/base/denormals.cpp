#include "core/base/denormals.h"

#include <pmmintrin.h>

namespace tensorscope {
namespace {

constexpr unsigned flushBits = _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;

void setFlushing(bool flushes) {
    _mm_setcsr((_mm_getcsr() & ~flushBits) | (flushes ? flushBits : 0));
}

}  // namespace

DenormalScope::DenormalScope(bool flushes) : outer_(isFlushing()) {
    setFlushing(flushes);
}

DenormalScope::~DenormalScope() {
    setFlushing(outer_);
}

bool DenormalScope::isFlushing() {
    return (_mm_getcsr() & flushBits) != 0;
}

}  // namespace tensorscope
