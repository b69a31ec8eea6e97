#pragma once

#include "core/graph/graph.h"
#include "core/model/entry_point.h"

#include <map>
#include <string>
#include <vector>

namespace tensorscope {

/// One feature that a graph takes from a tf.Example.
struct ExampleFeature {
    std::string name;
    DType dtype;
    /// How many values it has; unknownSize for any number.
    Index count = unknownSize;
    /// It has no default, so a record must hold it.
    bool isRequired = false;
};

/// What a user typed for each feature: values with commas between them.
using FeatureTexts = std::map<std::string, std::string>;

/// What the graph expects of the tf.Example records that one tensor holds.
struct ExampleForm {
    /// By name.
    std::vector<ExampleFeature> features;
    bool takesBatch = true;

    /// One record, in a tensor for `input`. A lone value is repeated to a feature's count. A feature without a
    /// text is left out or, if it is required, is 0 or empty.
    Tensor filledIn(const FeatureTexts& texts, const Endpoint& input) const;
};

/// By the tensor that the records come from.
std::map<Output, ExampleForm> exampleFormsOf(const Graph& graph);

}  // namespace tensorscope
