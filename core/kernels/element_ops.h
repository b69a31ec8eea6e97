#pragma once

#include "core/kernels/elementwise.h"

/// The ops that kernels::apply takes, as in `apply(element::add, x, y)`. Each follows its TensorFlow namesake.
namespace tensorscope::kernels::element {

// element/arithmetic.cpp
extern const ElementOp abs, negate, sign, square, reciprocal, sqrt, rsqrt, floor, ceil, round, roundTiesAway;
extern const ElementOp add, subtract, multiply, squaredDifference, maximum, minimum, pow, nextAfter;
extern const ElementOp divide, truncateDivide, floorDivide, truncateModulo, floorModulo;
extern const ElementOp divideNoNan, multiplyNoNan, xDivY;
extern const ElementOp real, imaginary, conjugate, complex;

// element/logic.cpp
extern const ElementOp equal, notEqual, less, lessEqual, greater, greaterEqual, isNan, isInf, isFinite;
extern const ElementOp logicalNot, logicalAnd, logicalOr;
extern const ElementOp invert, bitwiseAnd, bitwiseOr, bitwiseXor, leftShift, rightShift, populationCount;

// element/transcendental.cpp
extern const ElementOp exp, expm1, log, log1p, xLogY, xLog1pY, logAddExp;
extern const ElementOp sin, cos, tan, asin, acos, atan, atan2, angle, sinh, cosh, tanh, asinh, acosh, atanh;

// element/activation.cpp. The leaky ReLU's second operand is its slope.
extern const ElementOp relu, relu6, leakyRelu, elu, selu, sigmoid, swish, softplus, softsign;
// These take the incoming gradient, then the function's input or (ELU and SELU) its output.
extern const ElementOp reluGrad, relu6Grad, eluGrad, seluGrad, softplusGrad, softsignGrad;
/// For 16-bit floats, whose SELU levels off at a rounded value.
extern const ElementOp halfSeluGrad;
// These take the function's output, then the incoming gradient.
extern const ElementOp sigmoidGrad, tanhGrad, sqrtGrad, rsqrtGrad, reciprocalGrad;

// element/special.cpp
extern const ElementOp erf, erfc, erfinv, ndtri, lgamma, digamma, polygamma, zeta, igamma, igammac, igammaGradA;
extern const ElementOp gammaSampleGrad;
extern const ElementOp besselI0, besselI0e, besselI1, besselI1e, besselJ0, besselJ1;
extern const ElementOp besselK0, besselK0e, besselK1, besselK1e, besselY0, besselY1;
/// The regularized incomplete beta function. Its three operands broadcast.
Tensor incompleteBeta(const Tensor& a, const Tensor& b, const Tensor& x);

}  // namespace tensorscope::kernels::element
