#pragma once

#include "core/kernels/element_ops.h"
#include "core/kernels/packet_math.h"
#include "core/tensor/dispatch.h"

/// Turns a formula, which is a generic lambda of one or two operands, into an ElementOp.
namespace tensorscope::kernels::element {

inline constexpr auto inexactTypes = floatTypes + complexTypes;

/// Costs of an element that takes a division or a polynomial, and of one that calls the maths library.
inline constexpr int moderate = 4;
inline constexpr int costly = 40;

/// `value`, but 0 wherever `x` is, even if that makes `value` NaN.
template <class T>
T zeroWhereZero(T x, T value) {
    return x == constant<T>(0) ? constant<T>(0) : value;
}

/// Eigen's is an estimate, and NaN for infinity. This becomes one instruction.
inline Packet exactRoot(Packet x) {
    Packet roots = {};
    for (int lane = 0; lane < lanes<float>; ++lane) {
        roots[lane] = std::sqrt(x[lane]);
    }
    return roots;
}

/// `usual`, with `exact(lane)` in the lanes where it does not hold.
template <class Vector, class Bits, class Exact>
Vector mended(Vector usual, Bits holds, const Exact& exact) {
    using Lane = typename simd::unpacket_traits<Vector>::type;
    if (simd::predux_any(std::bit_cast<Packet>(~holds))) {
        for (int lane = 0; lane < simd::unpacket_traits<Vector>::size; ++lane) {
            usual[lane] = holds[lane] != 0 ? usual[lane] : static_cast<Lane>(exact(lane));
        }
    }
    return usual;
}

template <class Formula, class T>
auto evaluate(const T* x, const T* y, Index i) {
    if constexpr (std::is_invocable_v<Formula, T>) {
        return Formula{}(x[i]);
    } else {
        return Formula{}(x[i], y[i]);
    }
}

template <class Formula, class T>
using ResultOf = decltype(evaluate<Formula, T>(nullptr, nullptr, 0));

template <class Formula, class T>
void plainLoop(void* out, const void* x, const void* y, Index count) {
    auto* results = static_cast<ResultOf<Formula, T>*>(out);
#pragma GCC ivdep
    for (Index i = 0; i < count; ++i) {
        results[i] = evaluate<Formula>(static_cast<const T*>(x), static_cast<const T*>(y), i);
    }
}

/// Runs `loop` on less than one Packet of elements by padding them, so that the result for an element does not
/// depend on where it lies.
template <class T>
void runPadded(ElementLoop loop, T* out, const T* x, const T* y, Index count);

template <class Formula, class T>
[[gnu::flatten]] void packetLoop(void* out, const void* x, const void* y, Index count) {
    using Vector = PacketOf<T>;
    constexpr bool isUnary = std::is_invocable_v<Formula, Vector>;
    auto* results = static_cast<T*>(out);
    const auto* xs = static_cast<const T*>(x);
    const auto* ys = static_cast<const T*>(isUnary ? x : y);
    Index i = 0;
    for (; i + lanes<T> <= count; i += lanes<T>) {
        const Vector left = simd::ploadu<Vector>(xs + i);
        const Vector right = simd::ploadu<Vector>(ys + i);
        simd::pstoreu<T, Vector>(results + i, evaluate<Formula>(&left, &right, 0));
    }
    if (i < count) {
        runPadded(packetLoop<Formula, T>, results + i, xs + i, ys + i, count - i);
    }
}

template <class Formula, class T>
constexpr ElementOp::Instance packetInstance() {
    return {dtypeOf<T>, dtypeOf<T>, packetLoop<Formula, T>};
}

template <class Formula, class T>
constexpr ElementOp::Instance plainInstance() {
    return {dtypeOf<T>, dtypeOf<ResultOf<Formula, T>>, plainLoop<Formula, T>};
}

/// The compiler vectorizes the loops where it can.
template <class... Ts, class Formula>
constexpr ElementOp plainOp(Types<Ts...> /*types*/, Formula /*formula*/, int cost = 1) {
    return {{plainInstance<Formula, Ts>()...}, cost};
}

/// The first formula gets Packets in place of float32, and the second the other types.
template <class... Ts, class ForPackets, class Formula>
constexpr ElementOp packetOp(Types<float, Ts...> /*types*/, ForPackets /*forPackets*/, Formula /*formula*/) {
    return {{packetInstance<ForPackets, float>(), plainInstance<Formula, Ts>()...}, moderate};
}

template <class TypeList, class Formula>
constexpr ElementOp packetOp(TypeList types, Formula formula) {
    return packetOp(types, formula, formula);
}

/// The formula gets DoublePackets in place of float64 too.
template <class... Ts, class Formula>
constexpr ElementOp doublePacketOp(Types<float, double, Ts...> /*types*/, Formula /*formula*/) {
    return {{packetInstance<Formula, float>(), packetInstance<Formula, double>(), plainInstance<Formula, Ts>()...},
            moderate};
}

}  // namespace tensorscope::kernels::element
