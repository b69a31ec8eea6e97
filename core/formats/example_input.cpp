#include "core/formats/example_input.h"

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/result.h"
#include "core/base/text.h"
#include "core/formats/tensors/number_text.h"
#include "core/model/input_values.h"
#include "core/model/tracing.h"
#include "proto/example.pb.h"

#include <algorithm>

namespace tensorscope {
namespace {

constexpr Index mostValues = Index{1} << 24;

/// The tensors that an op's argument stands for; null for those that are not constant.
std::vector<TensorSourcePointer> constantsAt(const Graph& graph, const Node& parser, std::string_view argument) {
    std::vector<TensorSourcePointer> constants;
    const std::vector<Port> ports = parser.inputPorts();
    for (int input = 0; input < std::ssize(ports); ++input) {
        if (ports[input].argument->name == argument) {
            const Output origin = originOfInput(graph, parser, input);
            constants.push_back(origin.node == noNode ? nullptr : constantOf(graph[origin.node]));
        }
    }
    return constants;
}

/// Some parsing ops have their keys as an attribute, and the others as inputs.
std::vector<std::string> keysOf(const Graph& graph, const Node& parser, std::string_view argument) {
    if (parser.findAttribute(argument) != nullptr) {
        return {parser.texts(argument).begin(), parser.texts(argument).end()};
    }
    std::vector<std::string> keys;
    for (const TensorSourcePointer& constant : constantsAt(graph, parser, argument)) {
        require(constant && constant->shape().count() <= mostValues, "the keys are not known");
        const Tensor texts = constant->read();
        std::ranges::copy(texts.values<std::string>(), std::back_inserter(keys));
    }
    return keys;
}

std::vector<ExampleFeature> featuresOf(const Graph& graph, const Node& parser) {
    std::vector<ExampleFeature> features;
    const auto add = [&](std::string_view keysArgument, std::string_view typesAttribute) {
        const std::vector<std::string> keys = keysOf(graph, parser, keysArgument);
        for (std::size_t index = 0; index < keys.size() && index < parser.types(typesAttribute).size(); ++index) {
            features.push_back({keys[index], parser.types(typesAttribute)[index]});
        }
    };
    add("dense_keys", "Tdense");
    const std::vector<TensorSourcePointer> defaults = constantsAt(graph, parser, "dense_defaults");
    const std::span<const Shape> shapes = parser.shapes("dense_shapes");
    for (std::size_t index = 0; index < std::min({features.size(), shapes.size(), defaults.size()}); ++index) {
        features[index].count = shapes[index].count();
        // A default that is not a plain constant may be empty too.
        features[index].isRequired =
            shapes[index].isComplete() && (!defaults[index] || defaults[index]->shape().count() == 0);
    }
    add("sparse_keys", "sparse_types");
    add("ragged_keys", "ragged_value_types");
    return features;
}

Output originOfRecords(const Graph& graph, const Node& parser) {
    return traceBack(graph, parser.inputs[0], [](const Node& node) {
        return isIdentity(node) || isOneOf(node, {"Reshape", "ExpandDims", "Squeeze"});
    });
}

std::vector<std::string_view> valuesIn(std::string_view text, const ExampleFeature& feature) {
    const bool isText = feature.dtype == DType::String;
    std::vector<std::string_view> values{text.empty() && !isText ? "0" : text};
    if (!isText || feature.count != 1) {
        values = split(values.front(), ',');
        std::ranges::transform(values, values.begin(), trimmed);
    }
    if (feature.count != unknownSize && values.size() == 1) {
        require(feature.count <= mostValues, "its {} values are too many to fill in", feature.count);
        values = std::vector(static_cast<std::size_t>(feature.count), values.front());
    }
    require(feature.count == unknownSize || feature.count == std::ssize(values), "it takes {} value{}, not {}",
            feature.count, feature.count == 1 ? "" : "s", values.size());
    return values;
}

void append(tensorflow::Feature& feature, DType dtype, std::string_view value) {
    if (dtype == DType::String) {
        feature.mutable_bytes_list()->add_value(std::string(value));
    } else if (isFloating(dtype)) {
        const std::optional<float> number = parseFloat(value);
        require(number.has_value(), "'{}' is no number", value);
        feature.mutable_float_list()->add_value(*number);
    } else {
        const std::optional<Index> number = parseNumber<Index>(value);
        require(number.has_value(), "'{}' is no whole number", value);
        feature.mutable_int64_list()->add_value(*number);
    }
}

}  // namespace

Tensor ExampleForm::filledIn(const FeatureTexts& texts, const Endpoint& input) const {
    std::vector<std::string> names;
    std::ranges::transform(features, std::back_inserter(names), &ExampleFeature::name);
    for (const auto& [name, text] : texts) {
        if (!std::ranges::binary_search(names, name)) {
            fail("the graph parses no feature '{}'.{}", name, didYouMean(name, names));
        }
    }
    tensorflow::SequenceExample record;
    for (const ExampleFeature& feature : features) {
        const auto given = texts.find(feature.name);
        const std::string text = given != texts.end() ? given->second : std::string();
        if (text.empty() && !feature.isRequired) {
            continue;
        }
        auto& entry = *record.mutable_context()->add_feature();
        entry.set_key(feature.name);
        withSubject(fmt::format("feature '{}'", feature.name), [&] {
            for (const std::string_view value : valuesIn(text, feature)) {
                append(*entry.mutable_value(), feature.dtype, value);
            }
        });
    }
    const Tensor value = stringValue(record.SerializeAsString(), input);
    return takesBatch && !likelyShape(input).hasRank() ? value.reshaped({1}) : value;
}

std::map<Output, ExampleForm> exampleFormsOf(const Graph& graph) {
    std::map<Output, ExampleForm> forms;
    for (const Node& node : graph.nodes()) {
        if (!isOneOf(node, {"ParseExample", "ParseExampleV2", "ParseSingleExample"}) || node.inputs.empty() ||
            node.inputs[0].node == noNode) {
            continue;
        }
        // A malformed op gets no form, and says what is wrong when it runs.
        if (const auto features = attempt([&] { return featuresOf(graph, node); })) {
            ExampleForm& form = forms[originOfRecords(graph, node)];
            form.features.insert(form.features.end(), features->begin(), features->end());
            form.takesBatch = node.opName != "ParseSingleExample";
        }
    }
    for (auto& [tensor, form] : forms) {
        std::ranges::stable_sort(form.features, {}, &ExampleFeature::name);
        form.features.erase(std::ranges::unique(form.features, {}, &ExampleFeature::name).begin(), form.features.end());
    }
    return forms;
}

}  // namespace tensorscope
