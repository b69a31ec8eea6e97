#include "core/ops/math/element_rows.h"

namespace tensorscope {
namespace {

constexpr ElementSignature withParameter{"a: T, x: T", "z: T", inferBroadcast};

void runBetainc(KernelContext& c) {
    c.setOutput(0, element::incompleteBeta(c.input(0), c.input(1), c.input(2)));
}

void addElementaryRows(OpRegistry& ops) {
    addElementRow<element::exp>(ops, "Exp", unary, "e to the power x.");
    addElementRow<element::expm1>(ops, "Expm1", unary, "exp(x) - 1, accurate near 0.");
    addElementRow<element::log>(ops, "Log", unary, "The natural logarithm.");
    addElementRow<element::log1p>(ops, "Log1p", unary, "log(1 + x), accurate near 0.");
    addElementRow<element::xLogY>(ops, "Xlogy", binary, "x * log(y), but 0 wherever x is 0.");
    addElementRow<element::xLog1pY>(ops, "Xlog1py", binary, "x * log(1 + y), but 0 wherever x is 0.");
    addElementRow<element::sin>(ops, "Sin", unary, "The sine.");
    addElementRow<element::cos>(ops, "Cos", unary, "The cosine.");
    addElementRow<element::tan>(ops, "Tan", unary, "The tangent.");
    addElementRow<element::asin>(ops, "Asin", unary, "The inverse sine.");
    addElementRow<element::acos>(ops, "Acos", unary, "The inverse cosine.");
    addElementRow<element::atan>(ops, "Atan", unary, "The inverse tangent.");
    addElementRow<element::atan2>(ops, "Atan2", {"y: T, x: T", "z: T", inferBroadcast},
                                  "The angle of the point (x, y).");
    addElementRow<element::sinh>(ops, "Sinh", unary, "The hyperbolic sine.");
    addElementRow<element::cosh>(ops, "Cosh", unary, "The hyperbolic cosine.");
    addElementRow<element::tanh>(ops, "Tanh", unary, "The hyperbolic tangent.");
    addElementRow<element::asinh>(ops, "Asinh", unary, "The inverse hyperbolic sine.");
    addElementRow<element::acosh>(ops, "Acosh", unary, "The inverse hyperbolic cosine.");
    addElementRow<element::atanh>(ops, "Atanh", unary, "The inverse hyperbolic tangent.");
}

void addSpecialRows(OpRegistry& ops) {
    addElementRow<element::erf>(ops, "Erf", unary, "The error function.");
    addElementRow<element::erfc>(ops, "Erfc", unary, "1 - erf(x), accurate for large x.");
    addElementRow<element::erfinv>(ops, "Erfinv", unary, "The inverse of the error function.");
    addElementRow<element::ndtri>(ops, "Ndtri", unary, "The quantile of the standard normal distribution.");
    addElementRow<element::lgamma>(ops, "Lgamma", unary, "The logarithm of the gamma function's magnitude.");
    addElementRow<element::digamma>(ops, "Digamma", unary, "The derivative of Lgamma.");
    addElementRow<element::polygamma>(ops, "Polygamma", withParameter, "The a-th derivative of Digamma.");
    addElementRow<element::zeta>(ops, "Zeta", {"x: T, q: T", "z: T", inferBroadcast}, "The Hurwitz zeta function.");
    addElementRow<element::igamma>(ops, "Igamma", withParameter, "The lower regularized incomplete gamma function.");
    addElementRow<element::igammac>(ops, "Igammac", withParameter, "The upper regularized incomplete gamma function.");
    addElementRow<element::igammaGradA>(ops, "IgammaGradA", withParameter, "The derivative of Igamma by a.");
    addElementRow<element::gammaSampleGrad>(ops, "RandomGammaGrad",
                                            {"alpha: T, sample: T", "output: T", inferBroadcast},
                                            "The derivative of a gamma sample by its alpha.");
    addElementRow(ops, "Betainc", {"a: T, b: T, x: T", "z: T", inferBroadcast},
                  "The regularized incomplete beta function.", runBetainc);
}

void addBesselRows(OpRegistry& ops) {
    addElementRow<element::besselJ0>(ops, "BesselJ0", unary, "The Bessel function of the first kind, order 0.");
    addElementRow<element::besselJ1>(ops, "BesselJ1", unary, "The Bessel function of the first kind, order 1.");
    addElementRow<element::besselY0>(ops, "BesselY0", unary, "The Bessel function of the second kind, order 0.");
    addElementRow<element::besselY1>(ops, "BesselY1", unary, "The Bessel function of the second kind, order 1.");
    addElementRow<element::besselI0>(ops, "BesselI0", unary,
                                     "The modified Bessel function of the first kind, order 0.");
    addElementRow<element::besselI1>(ops, "BesselI1", unary,
                                     "The modified Bessel function of the first kind, order 1.");
    addElementRow<element::besselK0>(ops, "BesselK0", unary,
                                     "The modified Bessel function of the second kind, order 0.");
    addElementRow<element::besselK1>(ops, "BesselK1", unary,
                                     "The modified Bessel function of the second kind, order 1.");
    addElementRow<element::besselI0e>(ops, "BesselI0e", unary, "BesselI0 times exp(-abs(x)).");
    addElementRow<element::besselI1e>(ops, "BesselI1e", unary, "BesselI1 times exp(-abs(x)).");
    addElementRow<element::besselK0e>(ops, "BesselK0e", unary, "BesselK0 times exp(x).");
    addElementRow<element::besselK1e>(ops, "BesselK1e", unary, "BesselK1 times exp(x).");
}

}  // namespace

void registerTranscendentalOps(OpRegistry& ops) {
    addElementaryRows(ops);
    addSpecialRows(ops);
    addBesselRows(ops);
}

}  // namespace tensorscope
