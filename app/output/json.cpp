#include "app/output/json.h"

#include "core/formats/json_string.h"
#include "core/kernels/cast.h"
#include "core/tensor/value_text.h"

#include <cmath>

namespace tensorscope {

Json::Json(std::string_view text) : text_(jsonString(text)) {}

Json::Json(double value)
    : text_(std::isfinite(value) ? fmt::to_string(value)
            : std::isnan(value)  ? "\"nan\""
                                 : fmt::format("\"{}\"", value)) {}

Json::Json(DType dtype) : Json(dtype == DType::Invalid ? Json() : Json(nameOf(dtype))) {}

Json::Json(const Shape& shape) {
    if (shape.hasRank()) {
        *this = array(shape, [](Index size) { return size == unknownSize ? Json() : Json(size); });
    }
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
    Json object = spelled("{}");
    for (const auto& [key, value] : members) {
        object.add(key, value);
    }
    return object;
}

Json Json::array() {
    return spelled("[]");
}

Json Json::valuesOf(const Tensor& tensor) {
    Index position = 0;
    return nested(isComplex(tensor.dtype()) ? kernels::cast(tensor, DType::Complex128) : tensor, 0, position);
}

void Json::add(const Json& item) {
    append(item.text_);
}

void Json::add(std::string_view key, const Json& value) {
    append(Json(key).text_ + ": " + value.text_);
}

Json Json::spelled(std::string text) {
    Json json;
    json.text_ = std::move(text);
    return json;
}

Json Json::elementOf(const Tensor& tensor, Index position) {
    if (isComplex(tensor.dtype())) {
        const std::complex<double> number = tensor.data<std::complex<double>>()[position];
        return array(std::array{number.real(), number.imag()});
    }
    if (!isPlain(tensor.dtype())) {
        return elementText(tensor, position);
    }
    const double number = tensor.toDouble(position);
    if (tensor.dtype() == DType::Bool) {
        return number != 0;
    }
    return std::isfinite(number) ? spelled(elementText(tensor, position)) : Json(number);
}

Json Json::nested(const Tensor& tensor, int axis, Index& position) {
    if (axis == tensor.rank()) {
        return elementOf(tensor, position++);
    }
    Json list = array();
    for (Index i = 0; tensor.count() > 0 && i < tensor.dim(axis); ++i) {
        list.add(nested(tensor, axis + 1, position));
    }
    return list;
}

void Json::append(std::string_view entry) {
    const char closing = text_.back();
    text_.pop_back();
    text_.append(text_.size() > 1 ? ", " : "").append(entry).push_back(closing);
}

}  // namespace tensorscope
