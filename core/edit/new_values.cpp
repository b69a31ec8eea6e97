#include "core/edit/new_values.h"

#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/edit/row_finder.h"
#include "core/expression/expression.h"
#include "core/expression/tensor_names.h"
#include "core/expression/typed_value.h"
#include "core/formats/input_value.h"
#include "core/kernels/strided.h"
#include "core/model/initializer_text.h"
#include "core/model/session.h"
#include "core/model/tracing.h"

namespace tensorscope {
namespace {

using Variables = std::vector<const Variable*>;

Tensor evaluateFor(const EditableTensor& tensor, std::string_view text, TensorNames* names, Progress& progress) {
    const TensorSourcePointer& x = tensor.source;
    return evaluate(text, {.names = names, .dtype = x->dtype(), .shape = x->shape(), .x = x}, progress);
}

/// Keras's defaults, under the names that its weights and those of TensorFlow 1's layers have. Empty for another name.
std::string_view usualInitializer(std::string_view name, const Shape& shape) {
    constexpr auto byName = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"bias biases b beta offset moving_mean count total", "zeros"},
        {"gamma scale moving_variance", "ones"},
        {"recurrent_kernel", "orthogonal"},
        {"embeddings", "random_uniform"},
    });
    name = name.substr(name.rfind('/') + 1);
    name.remove_prefix(name.starts_with('_') ? 1 : 0);
    for (const auto& [names, initializer] : byName) {
        if (std::ranges::count(split(names, ' '), name) > 0) {
            return initializer;
        }
    }
    return shape.rank() > 1 ? "glorot_uniform" : "";
}

std::string_view usualInitializer(const EditableTensor& tensor, const TensorRow* row) {
    const StoredTensor* stored = row != nullptr ? row->stored : nullptr;
    const bool isParameter = stored == nullptr || stored->role == StoredTensor::Role::Parameter;
    const std::string_view name = stored != nullptr && !stored->objectPath.empty() ? stored->objectPath : tensor.name;
    const std::string_view initializer = usualInitializer(name, tensor.source->shape());
    require(isParameter && isFloating(tensor.source->dtype()) && !initializer.empty(),
            "the model does not say how '{}' is initialized, so give it a value such as zeros", tensor.label);
    return initializer;
}

/// By their keys, the variables that the graph can initialize. A partitioned one has several.
std::unordered_map<std::string_view, Variables> initializable(const RowFinder& finder) {
    std::unordered_map<std::string_view, Variables> byKey;
    const NetworkPointer& network = finder.network();
    for (const Variable& variable : network ? std::span(network->variables()) : std::span<const Variable>()) {
        if (variable.initializer != noNode && isAssignment(network->graph()[variable.initializer]) &&
            originOfInput(network->graph(), network->graph()[variable.initializer], 1).node != noNode) {
            byKey[finder.keyOf(variable)].push_back(&variable);
        }
    }
    return byKey;
}

Tensors initialValues(const NetworkPointer& network, const Variables& variables, Progress& progress) {
    Session session(network);
    if (network->model()->stored != nullptr) {
        Job job;
        for (const Variable* variable : variables) {
            job.fetches.push_back(network->graph()[variable->initializer].inputs[1]);
        }
        return session.run(job, progress);
    }
    // An initializer may read other variables.
    session.initialize(progress);
    Tensors values;
    for (const Variable* variable : variables) {
        values.push_back(session.valueOf(*variable)->read());
    }
    return values;
}

Tensor joined(const EditableTensor& tensor, const Variables& parts, std::span<const Tensor> values) {
    if (sliceOf(*parts.front()) == nullptr) {
        return values.front();
    }
    Tensor whole = Tensor::zeros(values.front().dtype(), tensor.source->shape());
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const SaveSliceInfo* slice = sliceOf(*parts[i]);
        require(slice != nullptr && std::ssize(slice->offset) == whole.rank() && values[i].rank() == whole.rank(),
                "'{}' does not say where it lies in '{}'", parts[i]->name, tensor.name);
        kernels::paste(whole, slice->offset, values[i]);
    }
    return whole;
}

}  // namespace

void computeValues(std::span<EditableTensor> tensors, const Snapshot& model, const std::string& value,
                   Progress& progress) {
    std::optional<ValueFile> file;
    std::optional<TensorNames> names;
    if (namesFile(value)) {
        file.emplace(value);
    } else if (value.find('@') != std::string::npos) {
        names.emplace(model, RowFinder(model).network());
    }
    for (EditableTensor& tensor : tensors) {
        const DType dtype = tensor.source->dtype();
        const auto compute = [&] {
            if (file) {
                return file->valueFor({tensor.name, {}, dtype, tensor.source->shape()}, progress);
            }
            return dtype == DType::String ? typedValue(value, {tensor.name, {}, dtype, Shape{}}, progress, model)
                                          : evaluateFor(tensor, value, names ? &*names : nullptr, progress);
        };
        tensor.source = sourceOf(fittedTo(tensor, tensors.size() > 1 ? withSubject(tensor.label, compute) : compute()));
    }
}

std::vector<std::string> resetValues(std::span<EditableTensor> tensors, const Snapshot& model, Progress& progress) {
    const RowFinder finder(model);
    auto byKey = initializable(finder);
    Variables wanted;
    for (const EditableTensor& tensor : tensors) {
        std::ranges::copy(byKey[tensor.name], std::back_inserter(wanted));
    }
    const Tensors values = wanted.empty() ? Tensors() : initialValues(finder.network(), wanted, progress);

    std::vector<std::string> origins;
    std::span<const Tensor> next = values;
    for (EditableTensor& tensor : tensors) {
        if (const Variables& parts = byKey[tensor.name]; parts.empty()) {
            const std::string_view initializer = usualInitializer(tensor, finder.named(tensor.name));
            origins.push_back(fmt::format("{}, as Keras would", initializer));
            tensor.source =
                sourceOf(withSubject(tensor.name, [&] { return evaluateFor(tensor, initializer, nullptr, progress); }));
        } else {
            origins.push_back(initializerText(finder.network()->graph(), *parts.front()));
            tensor.source = sourceOf(fittedTo(tensor, joined(tensor, parts, next)));
            next = next.subspan(parts.size());
        }
    }
    return origins;
}

}  // namespace tensorscope
