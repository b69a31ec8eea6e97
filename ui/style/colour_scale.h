#pragma once

#include <QRgb>

namespace tensorscope::ui {

struct ValueRange {
    double low = 0;
    double high = 1;

    /// 0 at `low` and 1 at `high`; in the middle if the two are equal.
    double shareOf(double value) const;
    double at(double share) const;

    bool operator==(const ValueRange&) const = default;
};

/// Turns values into colours. Those outside the range have the colours of its ends.
struct ColourScale {
    /// No range of values has these.
    static constexpr QRgb nan = 0xffff00e6;
    static constexpr QRgb positiveInfinity = 0xffff1414;
    static constexpr QRgb negativeInfinity = 0xff00f0ff;
    static constexpr QRgb negative = 0xff2f6fe0;

    ValueRange range;
    /// Otherwise it goes from blue to orange with white at 0 or, where the range has one sign, from dark to light.
    bool isGrey = false;
    /// Among greys, all that is below 0 has one colour.
    bool marksNegatives = false;

    QRgb colourOf(double value) const;
    QRgb colourOf(double red, double green, double blue) const;

    bool operator==(const ColourScale&) const = default;
};

}  // namespace tensorscope::ui
