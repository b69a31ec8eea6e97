#include "core/graph/attribute.h"

#include "core/base/text.h"

#include <algorithm>
#include <utility>

namespace tensorscope {
namespace {

template <class T>
std::string textOf(const T& value) {
    return fmt::format("{}", value);
}

std::string textOf(const OpaqueAttribute& value) {
    return printable(value.text);
}

std::string textOf(const std::string& value) {
    return fmt::format("\"{}\"", printable(value));
}

std::string textOf(const TensorSourcePointer& value) {
    return fmt::format("{} {}", value->dtype(), value->shape());
}

std::string textOf(const FunctionName& value) {
    std::string text = printable(value.name);
    for (const char* before = "<"; const auto& [name, bound] : value.attributes.all()) {
        text += fmt::format("{}{}={}", std::exchange(before, ", "), printable(name), attributeText(bound));
    }
    return value.attributes.all().empty() ? text : text + ">";
}

std::string textOf(EmptyList /*value*/) {
    return "[]";
}

template <class T>
std::string textOf(const std::vector<T>& values) {
    std::string text = "[";
    for (std::size_t i = 0; i < values.size(); ++i) {
        text += (i > 0 ? ", " : "") + textOf(values[i]);
    }
    return text + "]";
}

}  // namespace

Attributes::Attributes(std::vector<Attribute> attributes) {
    // Sorting positions moves each attribute, which is large, only once.
    std::vector<Attribute*> order;
    order.reserve(attributes.size());
    for (Attribute& attribute : attributes) {
        order.push_back(&attribute);
    }
    std::ranges::sort(order, {}, &Attribute::name);
    auto sorted = std::make_shared<std::vector<Attribute>>();
    sorted->reserve(order.size());
    for (Attribute* attribute : order) {
        sorted->push_back(std::move(*attribute));
    }
    attributes_ = std::move(sorted);
}

Attributes::Attributes(std::initializer_list<Attribute> attributes) : Attributes(std::vector(attributes)) {}

const AttributeValue* Attributes::find(std::string_view name) const {
    for (const Attribute& attribute : all()) {
        if (attribute.name == name) {
            return &attribute.value;
        }
    }
    return nullptr;
}

Attributes Attributes::with(std::string name, AttributeValue value) const {
    std::vector<Attribute> attributes;
    for (const Attribute& attribute : all()) {
        if (attribute.name != name) {
            attributes.push_back(attribute);
        }
    }
    attributes.push_back({std::move(name), std::move(value)});
    return attributes;
}

std::span<const Attribute> Attributes::all() const {
    return attributes_ ? std::span(*attributes_) : std::span<const Attribute>();
}

std::string attributeText(const AttributeValue& value) {
    return std::visit([](const auto& held) { return textOf(held); }, value);
}

}  // namespace tensorscope
