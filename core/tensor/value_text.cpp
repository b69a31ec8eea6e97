#include "core/tensor/value_text.h"

#include "core/base/text.h"
#include "core/tensor/dispatch.h"
#include "core/tensor/half.h"

#include <charconv>
#include <cmath>

namespace tensorscope {
namespace {

constexpr Index edgeItems = 3;
constexpr std::size_t lineWidth = 100;
constexpr std::size_t longestString = 200;

template <class T>
std::string floatText(T value, int digits) {
    if (std::isnan(value)) {
        return "nan";
    }
    return digits > 0 ? fmt::format("{:.{}g}", value, digits) : fmt::to_string(value);
}

template <class Half>
std::string halfText(Half value, int digits, Half (*narrow)(float)) {
    const float wide = toFloat(value);
    // Five digits tell all 16-bit floats apart.
    for (int tried = 1; digits == 0 && tried <= 5 && std::isfinite(wide); ++tried) {
        const std::string text = floatText(wide, tried);
        float rounded = 0;
        std::from_chars(text.data(), text.data() + text.size(), rounded);
        if (narrow(rounded).bits == value.bits) {
            return floatText(rounded, 0);
        }
    }
    return floatText(wide, digits);
}

template <class T>
std::string valueText(const T& value, int digits) {
    if constexpr (std::is_floating_point_v<T>) {
        return floatText(value, digits);
    } else if constexpr (std::is_same_v<T, Float16>) {
        return halfText(value, digits, toFloat16);
    } else if constexpr (std::is_same_v<T, BFloat16>) {
        return halfText(value, digits, toBFloat16);
    } else if constexpr (isComplexType<T>) {
        const std::string imaginary = floatText(value.imag(), digits);
        return floatText(value.real(), digits) + (imaginary.starts_with('-') ? "" : "+") + imaginary + "j";
    } else if constexpr (std::is_same_v<T, ObjectPointer>) {
        return "<" + (value ? value->describe() : "empty") + ">";
    } else if constexpr (std::is_same_v<T, std::string>) {
        return value;
    } else {
        return fmt::format("{}", value);
    }
}

/// Walks the shown elements twice: once to find the widest, once to lay them out.
class TensorPrinter {
public:
    TensorPrinter(const Tensor& tensor, Index limit)
        : tensor_(tensor),
          strides_(tensor.shape().strides()),
          elides_(tensor.count() > limit),
          // Many short axes have no middle to leave out.
          mostShown_(elides_ ? std::max<Index>(limit, 2000) : tensor.count()) {}

    std::string text() {
        print(0, 0);
        if (isPlain(tensor_.dtype())) {
            width_ = widest_;
            text_.clear();
            lineStart_ = 0;
            shown_ = 0;
            print(0, 0);
        }
        return std::move(text_);
    }

private:
    void print(int axis, Index position) {
        if (axis == tensor_.rank()) {
            return printElement(position);
        }
        const Index size = tensor_.dim(axis);
        text_ += '[';
        for (Index i = 0; i < size; ++i) {
            if (i > 0) {
                separate(axis);
            }
            if (shown_ >= mostShown_) {
                text_ += "...";
                break;
            }
            if (elides_ && size > 2 * edgeItems && i == edgeItems) {
                text_ += "...";
                i = size - edgeItems - 1;
            } else {
                print(axis + 1, position + i * strides_[axis]);
            }
        }
        text_ += ']';
    }

    void separate(int axis) {
        const int innerAxes = tensor_.rank() - 1 - axis;
        if (innerAxes == 0 && text_.size() - lineStart_ + width_ < lineWidth) {
            text_ += ' ';
            return;
        }
        text_.append(std::max(innerAxes, 1), '\n');
        lineStart_ = text_.size();
        text_.append(axis + 1, ' ');
    }

    void printElement(Index position) {
        std::string element = elementText(tensor_, position);
        if (tensor_.dtype() == DType::String) {
            element = elides_ && element.size() > longestString ? '"' + element.substr(0, longestString) + "\"..."
                                                                : '"' + element + '"';
        }
        widest_ = std::max(widest_, element.size());
        text_.append(width_ - std::min(width_, element.size()), ' ');
        text_ += isPlain(tensor_.dtype()) ? element : printable(element);
        ++shown_;
    }

    const Tensor& tensor_;
    Indices strides_;
    bool elides_;
    Index mostShown_;
    Index shown_ = 0;
    std::size_t widest_ = 0;
    std::size_t width_ = 0;
    std::size_t lineStart_ = 0;
    std::string text_;
};

}  // namespace

std::string elementText(const Tensor& tensor, Index position, int digits) {
    require(position >= 0 && position < tensor.count(), "a tensor of {} elements has none at position {}",
            tensor.count(), position);
    constexpr auto types =
        floatTypes + integerTypes + complexTypes + Types<bool, Float16, BFloat16, std::string, ObjectPointer>{};
    return dispatch(types, tensor.dtype(), [&]<class T>() { return valueText(tensor.data<T>()[position], digits); });
}

std::string tensorText(const Tensor& tensor, Index limit) {
    return tensor.count() == 0 ? "[]" : TensorPrinter(tensor, limit).text();
}

}  // namespace tensorscope
