#pragma once

#include "core/kernels/packet.h"

#include <functional>

namespace tensorscope::kernels {

/// Combines `term` of each of a row's values, or Packets of them, by one of Eigen's binary operations.
/// Eigen's own reductions would add in an order that depends on the row's address.
template <class T, class Operation, class Term = std::identity>
[[gnu::always_inline]] inline T foldRow(const T* row, std::ptrdiff_t length, Operation operation, Term term = {}) {
    const auto packetAt = [&](std::ptrdiff_t i) -> PacketOf<T> { return term(simd::ploadu<PacketOf<T>>(row + i)); };
    T result = term(row[0]);
    std::ptrdiff_t i = 1;
    if (length >= lanes<T>) {
        PacketOf<T> results = packetAt(0);
        // Four at a time, since each step waits for the one before.
        for (i = lanes<T>; i + 4 * lanes<T> <= length; i += 4 * lanes<T>) {
            const auto pairAt = [&](std::ptrdiff_t at) {
                return operation.packetOp(packetAt(at), packetAt(at + lanes<T>));
            };
            results = operation.packetOp(results, operation.packetOp(pairAt(i), pairAt(i + 2 * lanes<T>)));
        }
        for (; i + lanes<T> <= length; i += lanes<T>) {
            results = operation.packetOp(results, packetAt(i));
        }
        result = operation.predux(results);
    }
    for (; i < length; ++i) {
        result = operation(result, term(row[i]));
    }
    return result;
}

}  // namespace tensorscope::kernels
