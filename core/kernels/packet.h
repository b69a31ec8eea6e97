#pragma once

#include <Eigen/Core>

/// The widest vector registers of the instruction set that the kernels are built for.
namespace tensorscope::kernels {

namespace simd = Eigen::internal;

template <class T>
using PacketOf = typename simd::packet_traits<T>::type;
using Packet = PacketOf<float>;
using DoublePacket = PacketOf<double>;

template <class T>
inline constexpr std::ptrdiff_t lanes = simd::packet_traits<T>::size;

}  // namespace tensorscope::kernels
