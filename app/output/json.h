#pragma once

#include "core/tensor/tensor.h"

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tensorscope {

/// A JSON value, held as its text so that a large report costs no more than its size.
class Json {
public:
    /// Null.
    Json() = default;
    Json(std::string_view text);
    Json(const std::string& text) : Json(std::string_view(text)) {}
    Json(const char* text) : Json(std::string_view(text)) {}
    template <std::integral T>
    Json(T value) : text_(fmt::to_string(value)) {}
    /// What is not finite becomes "nan", "inf" or "-inf".
    Json(double value);
    /// Null where unknown, as is an unknown size.
    Json(DType dtype);
    Json(const Shape& shape);
    template <class T>
    Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

    static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});
    static Json array();
    template <class Range, class Convert = std::identity>
    static Json array(const Range& items, Convert convert = {}) {
        Json list = array();
        for (const auto& item : items) {
            list.add(convert(item));
        }
        return list;
    }
    /// Nested arrays. A complex number is a pair.
    static Json valuesOf(const Tensor& tensor);

    /// To an array.
    void add(const Json& item);
    /// To an object.
    void add(std::string_view key, const Json& value);

    const std::string& text() const { return text_; }
    std::string line() const { return text_ + "\n"; }

private:
    static Json spelled(std::string text);
    static Json elementOf(const Tensor& tensor, Index position);
    static Json nested(const Tensor& tensor, int axis, Index& position);
    void append(std::string_view entry);

    std::string text_ = "null";
};

}  // namespace tensorscope
