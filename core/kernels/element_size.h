#pragma once

#include "core/tensor/dispatch.h"

#include <array>

// Loops that only move elements have an instance for each size of element, not for each dtype.
namespace tensorscope::kernels {

/// Like dispatch(), with a type that is copied as the elements of a plain dtype are.
template <class Visit>
decltype(auto) dispatchBySize(DType dtype, Visit&& visit) {
    switch (sizeOf(dtype)) {
        case 1:
            return visit.template operator()<std::uint8_t>();
        case 2:
            return visit.template operator()<std::uint16_t>();
        case 4:
            return visit.template operator()<std::uint32_t>();
        case 8:  // complex64 is aligned only as its parts are
            return dtype == DType::Complex64 ? visit.template operator()<std::array<std::uint32_t, 2>>()
                                             : visit.template operator()<std::uint64_t>();
        default:
            return visit.template operator()<std::array<std::uint64_t, 2>>();
    }
}

/// The same for any dtype.
template <class Visit>
decltype(auto) dispatchToCopy(DType dtype, Visit&& visit) {
    return isPlain(dtype) ? dispatchBySize(dtype, visit) : dispatch(Types<std::string, ObjectPointer>{}, dtype, visit);
}

}  // namespace tensorscope::kernels
