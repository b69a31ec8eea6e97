#pragma once

#include "core/kernels/packet_math.h"

namespace tensorscope::kernels {

/// Transposes packetLanes x packetLanes floats, bit for bit. `targetRow(i)` and `sourceRow(i)` point to a row.
template <class TargetRow, class SourceRow>
[[gnu::flatten]] void transposeSquare(const TargetRow& targetRow, const SourceRow& sourceRow) {
    Eigen::internal::PacketBlock<Packet, packetLanes> square;
#pragma GCC unroll 16
    for (int i = 0; i < packetLanes; ++i) {
        square.packet[i] = Eigen::internal::ploadu<Packet>(sourceRow(i));
    }
    Eigen::internal::ptranspose(square);
#pragma GCC unroll 16
    for (int i = 0; i < packetLanes; ++i) {
        Eigen::internal::pstoreu<float, Packet>(targetRow(i), square.packet[i]);
    }
}

}  // namespace tensorscope::kernels
