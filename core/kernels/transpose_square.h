#pragma once

#include "core/kernels/packet.h"

namespace tensorscope::kernels {

/// Transposes a square of floats as wide as a Packet, bit for bit. `targetRow(i)` and `sourceRow(i)` point to a row.
template <class TargetRow, class SourceRow>
[[gnu::flatten]] void transposeSquare(const TargetRow& targetRow, const SourceRow& sourceRow) {
    simd::PacketBlock<Packet, lanes<float>> square;
#pragma GCC unroll 16
    for (int i = 0; i < lanes<float>; ++i) {
        square.packet[i] = simd::ploadu<Packet>(sourceRow(i));
    }
    simd::ptranspose(square);
#pragma GCC unroll 16
    for (int i = 0; i < lanes<float>; ++i) {
        simd::pstoreu<float, Packet>(targetRow(i), square.packet[i]);
    }
}

}  // namespace tensorscope::kernels
