// Ops that wrap ragged tensors as variants, so that they can pass through loops and lists.
#include "core/base/checked_math.h"
#include "core/ops/arguments.h"
#include "core/ops/sparse/ragged_tensor.h"

namespace tensorscope {
namespace {

struct RaggedObject final : Object {
    explicit RaggedObject(RaggedTensor held) : ragged(std::move(held)) {
        require(storageOf(ragged.values.dtype()) != DType::Variant, "{} values cannot be wrapped",
                ragged.values.dtype());
    }
    std::string describe() const override {
        return fmt::format("ragged tensor with {} values of shape {}", ragged.values.dtype(), ragged.values.shape());
    }

    RaggedTensor ragged;
};

void inferRaggedToVariant(InferContext& c) {
    if (!c.node().flag("batched_input")) {
        c.setShape(0, {});
    } else if (c.inputCount() == 1) {
        c.setShape(0, {c.shape(0)[0]});
    } else {
        c.setShape(0, {std::max(vectorLength(c, 0) - 1, unknownSize)});
    }
}

void runRaggedToVariant(KernelContext& c) {
    RaggedTensor whole = RaggedTensor::ofInputs(c, c.inputCount() - 1);
    if (!c.node().flag("batched_input")) {
        c.setOutput(0, Tensor::holding(DType::Variant, std::make_shared<RaggedObject>(std::move(whole))));
        return;
    }
    const std::span<ObjectPointer> objects = c.makeOutput(0, {whole.rowCount()}).mutableValues<ObjectPointer>();
    for (Index i = 0; i < whole.rowCount(); ++i) {
        RaggedTensor row = whole.picked({i});
        if (row.splits.empty()) {
            row.values = row.values.reshaped(row.values.shape().from(1));
        } else {
            row.nest({});
        }
        objects[i] = std::make_shared<RaggedObject>(std::move(row));
    }
}

void inferRaggedFromVariant(InferContext& c) {
    setAllShapes(c, {unknownSize});
    c.setShape(c.outputCount() - 1, Shape::unknown());
}

const RaggedTensor& raggedIn(const ObjectPointer& object, DType dtype, Index levels) {
    const auto* held = dynamic_cast<const RaggedObject*>(object.get());
    require(held != nullptr && held->ragged.values.dtype() == dtype && std::ssize(held->ragged.splits) == levels,
            "each element must be a {} tensor with {} ragged axes", dtype, levels);
    return held->ragged;
}

/// A row for each of the parts.
RaggedTensor stacked(std::span<const ObjectPointer> parts, DType dtype, Index levels) {
    RaggedTensor whole{std::vector<Indices>(levels + 1, Indices{0}), Tensor(dtype, {0})};
    Tensors values;
    for (const ObjectPointer& object : parts) {
        const RaggedTensor& part = raggedIn(object, dtype, levels);
        whole.splits[0].push_back(checkedAdd(whole.splits[0].back(), part.rowCount()));
        for (Index level = 0; level < levels; ++level) {
            Indices& splits = whole.splits[level + 1];
            const Index offset = splits.back();
            for (const Index split : std::span(part.splits[level]).subspan(1)) {
                splits.push_back(offset + split);
            }
        }
        // A part without values need not know their shape.
        if (part.values.dim(0) > 0) {
            values.push_back(part.values);
        } else if (part.values.rank() > whole.values.rank()) {
            whole.values = part.values;
        }
    }
    whole.values = values.empty() ? whole.values : joinRows(values);
    return whole;
}

void runRaggedFromVariant(KernelContext& c) {
    const Tensor& encoded = c.input(0);
    const std::span<const ObjectPointer> parts = encoded.values<ObjectPointer>();
    const int levels = c.outputCount() - 1;
    const DType dtype = c.outputType(levels);
    if (encoded.rank() == 0) {
        raggedIn(parts[0], dtype, levels).setOutputs(c);
    } else if (levels == 0) {
        Tensors rows;
        for (const ObjectPointer& part : parts) {
            const Tensor& values = raggedIn(part, dtype, 0).values;
            rows.push_back(values.reshaped(Shape{1} + values.shape()));
        }
        const Tensor joined = rows.empty() ? Tensor(dtype, {0}) : joinRows(rows);
        c.setOutput(0, joined.reshaped(encoded.shape() + joined.shape().from(1)));
    } else {
        require(encoded.rank() <= levels, "shape {} needs more than {} ragged axes", encoded.shape(), levels);
        RaggedTensor whole = stacked(parts, dtype, levels - encoded.rank());
        whole.nest(encoded.shape());
        whole.setOutputs(c);
    }
}

}  // namespace

void registerRaggedVariantOps(OpRegistry& ops) {
    ops.add({.name = "RaggedTensorToVariant",
             .inputs = "rt_nested_splits: RAGGED_RANK*Tsplits, rt_dense_values: Tvalues",
             .outputs = "encoded_ragged: variant",
             .attributes = "RAGGED_RANK: int, Tvalues: type, Tsplits: type = int64, batched_input: bool",
             .summary = "Wraps a ragged tensor, or each of its rows, as a single element.",
             .infer = inferRaggedToVariant,
             .kernel = runRaggedToVariant});
    ops.add({.name = "RaggedTensorFromVariant",
             .inputs = "encoded_ragged: variant",
             .outputs = "output_nested_splits: output_ragged_rank*Tsplits, output_dense_values: Tvalues",
             .attributes = "input_ragged_rank: int, output_ragged_rank: int, Tvalues: type, Tsplits: type = int64",
             .summary = "Unwraps ragged tensors, and stacks them into one.",
             .infer = inferRaggedFromVariant,
             .kernel = runRaggedFromVariant});
}

}  // namespace tensorscope
