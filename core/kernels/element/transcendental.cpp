#include "core/kernels/element/instances.h"

#include <numbers>

namespace tensorscope::kernels::element {
namespace {

namespace packet = Eigen::internal;

template <class T>
T zeroWhereZero(T x, T value) {
    return x == constant<T>(0) ? constant<T>(0) : value;
}

}  // namespace

constinit const ElementOp exp = packetOp(inexactTypes, [](auto x) { return exponential(x); });
constinit const ElementOp expm1 = packetOp(inexactTypes, [](auto x) { return packet::pexpm1(x); });
constinit const ElementOp log = packetOp(inexactTypes, [](auto x) { return packet::plog(x); });
constinit const ElementOp log1p = packetOp(inexactTypes, [](auto x) { return packet::plog1p(x); });
constinit const ElementOp xLogY =
    packetOp(inexactTypes, []<class T>(T x, T y) { return zeroWhereZero<T>(x, x * packet::plog(y)); });
constinit const ElementOp xLog1pY =
    packetOp(inexactTypes, []<class T>(T x, T y) { return zeroWhereZero<T>(x, x * packet::plog1p(y)); });
constinit const ElementOp logAddExp = plainOp(
    floatTypes,
    []<class T>(T x, T y) {
        // Equal infinities have no difference.
        return x == y ? x + std::numbers::ln2_v<T> : largerOf(x, y) + std::log1p(std::exp(-std::abs(x - y)));
    },
    costly);

constinit const ElementOp sin = packetOp(inexactTypes, [](auto x) { return packet::psin(x); });
constinit const ElementOp cos = packetOp(inexactTypes, [](auto x) { return packet::pcos(x); });
constinit const ElementOp tan = plainOp(inexactTypes, [](auto x) { return std::tan(x); }, costly);
constinit const ElementOp asin = plainOp(inexactTypes, [](auto x) { return std::asin(x); }, costly);
constinit const ElementOp acos = plainOp(inexactTypes, [](auto x) { return std::acos(x); }, costly);
constinit const ElementOp atan = plainOp(inexactTypes, [](auto x) { return std::atan(x); }, costly);
constinit const ElementOp atan2 = plainOp(floatTypes, [](auto y, auto x) { return std::atan2(y, x); }, costly);
constinit const ElementOp sinh = plainOp(inexactTypes, [](auto x) { return std::sinh(x); }, costly);
constinit const ElementOp cosh = plainOp(inexactTypes, [](auto x) { return std::cosh(x); }, costly);
constinit const ElementOp tanh = packetOp(inexactTypes, [](auto x) { return packet::ptanh(x); });
constinit const ElementOp asinh = plainOp(inexactTypes, [](auto x) { return std::asinh(x); }, costly);
constinit const ElementOp acosh = plainOp(inexactTypes, [](auto x) { return std::acosh(x); }, costly);
constinit const ElementOp atanh = plainOp(inexactTypes, [](auto x) { return std::atanh(x); }, costly);

}  // namespace tensorscope::kernels::element
