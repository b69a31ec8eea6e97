#include "core/kernels/element/instances.h"

namespace tensorscope::kernels::element {
namespace {

constexpr Types<bool> boolType;
constexpr auto comparableTypes = wideNumberTypes + Types<bool, std::string>{};

template <class T>
T shiftWithinWidth(T shift) {
    return std::clamp<T>(shift, 0, 8 * sizeof(T) - 1);
}

/// As bytes, since the compiler does not vectorize `!`.
void flipBools(void* out, const void* x, const void* y, Index count) {
    plainLoop<decltype([](std::uint8_t byte) -> std::uint8_t { return byte ^ 1; }), std::uint8_t>(out, x, y, count);
}

}  // namespace

constinit const ElementOp equal = plainOp(comparableTypes, [](const auto& x, const auto& y) { return x == y; });
constinit const ElementOp notEqual = plainOp(comparableTypes, [](const auto& x, const auto& y) { return x != y; });
constinit const ElementOp less = plainOp(wideRealTypes, [](auto x, auto y) { return x < y; });
constinit const ElementOp lessEqual = plainOp(wideRealTypes, [](auto x, auto y) { return x <= y; });
constinit const ElementOp greater = plainOp(wideRealTypes, [](auto x, auto y) { return x > y; });
constinit const ElementOp greaterEqual = plainOp(wideRealTypes, [](auto x, auto y) { return x >= y; });
constinit const ElementOp isNan = plainOp(floatTypes, [](auto x) { return std::isnan(x); });
constinit const ElementOp isInf = plainOp(floatTypes, [](auto x) { return std::isinf(x); });
constinit const ElementOp isFinite = plainOp(floatTypes, [](auto x) { return std::isfinite(x); });

constinit const ElementOp logicalNot = {{{{DType::Bool, DType::Bool, flipBools}}}};
constinit const ElementOp logicalAnd = plainOp(boolType, [](bool x, bool y) -> bool { return x & y; });
constinit const ElementOp logicalOr = plainOp(boolType, [](bool x, bool y) -> bool { return x | y; });

constinit const ElementOp invert = plainOp(wideIntegerTypes, [](auto x) { return ~x; });
constinit const ElementOp bitwiseAnd = plainOp(wideIntegerTypes, [](auto x, auto y) { return x & y; });
constinit const ElementOp bitwiseOr = plainOp(wideIntegerTypes, [](auto x, auto y) { return x | y; });
constinit const ElementOp bitwiseXor = plainOp(wideIntegerTypes, [](auto x, auto y) { return x ^ y; });
// These depend on the width, so they are not computed widened.
constinit const ElementOp leftShift =
    plainOp(integerTypes, []<class T>(T x, T y) { return static_cast<T>(x << shiftWithinWidth(y)); });
constinit const ElementOp rightShift =
    plainOp(integerTypes, []<class T>(T x, T y) { return static_cast<T>(x >> shiftWithinWidth(y)); });
constinit const ElementOp populationCount = plainOp(integerTypes, []<class T>(T x) {
    return static_cast<std::uint8_t>(std::popcount(static_cast<std::make_unsigned_t<T>>(x)));
});

}  // namespace tensorscope::kernels::element
