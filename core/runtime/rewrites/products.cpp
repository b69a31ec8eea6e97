#include "core/kernels/element_ops.h"
#include "core/kernels/strided.h"
#include "core/ops/builtin_ops.h"
#include "core/ops/product/einsum_equation.h"
#include "core/ops/product/fused.h"
#include "core/runtime/rewrites/rewrites.h"

#include <cmath>

namespace tensorscope {
namespace {

namespace element = kernels::element;

/// A product or convolution, with what it has taken in so far.
struct Product {
    Node node;
    /// The result is a matrix with this many columns, whatever its shape.
    Index channels;
    /// The node that it will replace.
    NodeId last;
    kernels::ChannelAffine affine = {};
    kernels::Epilogue epilogue = {};
    bool isClamped = false;
    bool hasAddend = false;
};

Node withOp(Node node, const std::string& name) {
    node.op = builtinOps().find(name);
    return node;
}

/// An Einsum such as "abc,cde->abde" as the matrix by which it multiplies; no tensor if it is another kind.
Tensor einsumWeights(const Node& node, const Shape& input, const Tensor& weights) {
    const auto equation = EinsumEquation::parse(node.text("equation"), std::array{input, weights.shape()});
    const std::string_view x = equation.value().inputs[0];
    const std::string_view y = equation.value().inputs[1];
    for (std::size_t depth = 1; depth <= std::min(x.size(), y.size()); ++depth) {
        const std::string labels = std::string(x.substr(0, x.size() - depth)) + std::string(y);
        const auto isUnique = [&](char label) { return std::ranges::count(labels, label) == 1; };
        if (x.ends_with(y.substr(0, depth)) && std::ranges::all_of(labels, isUnique) && equation->shapeOf(x) == input &&
            equation->shapeOf(y) == weights.shape() &&
            equation->output == std::string(x.substr(0, x.size() - depth)) + std::string(y.substr(depth))) {
            const Index rows = weights.shape().count(0, static_cast<int>(depth));
            return weights.reshaped({rows, weights.count() / rows});
        }
    }
    return {};
}

class ProductFusion {
public:
    ProductFusion(PlanGraph& plan, const Uses& uses) : plan_(plan), uses_(uses), isTaken_(plan.size()) {}

    bool run() {
        bool hasChanged = false;
        for (const NodeId id : uses_.steps()) {
            if (std::optional<Product> product = isTaken_[id] ? std::nullopt : productAt(id)) {
                for (NodeId next = 0; (next = uses_.onlyReaderOf(product->last)) != noNode && absorb(*product, next);) {
                    const std::vector<NodeId>& controls = plan_.nodes[next].controlInputs;
                    product->node.controlInputs.insert(product->node.controlInputs.end(), controls.begin(),
                                                       controls.end());
                    product->last = next;
                    isTaken_[next] = true;
                }
                finish(std::move(*product));
                hasChanged = true;
            }
        }
        return hasChanged;
    }

private:
    std::optional<Product> productAt(NodeId id) {
        const Node& node = plan_.nodes[id];
        if (node.inputs.size() != 2 || !plan_.isSoundFloatStep(id) || !plan_.isConstant(node.inputs[1].node)) {
            return std::nullopt;
        }
        const Tensor weights = plan_.fact(node.inputs[1]).value;
        if (weights.count() == 0) {
            return std::nullopt;
        }
        const Index channels = plan_.fact({id, 0}).shape.rank() > 0 ? plan_.fact({id, 0}).shape[-1] : unknownSize;
        if (node.opName == "Conv2D" || node.opName == "DepthwiseConv2dNative" || node.opName == "Conv3D") {
            if (!node.text("data_format").ends_with('C')) {
                return std::nullopt;
            }
            return Product{withOp(node, "_Fused" + node.opName), channels, id};
        }
        const bool isBatched = node.opName.starts_with("BatchMatMul");
        const Shape input = plan_.fact(node.inputs[0]).shape;
        Node dense = withOp(node, "_FusedDense");
        if ((isBatched || node.opName == "MatMul") && weights.rank() == 2 && (input.hasRank() || !isBatched) &&
            !node.flag(isBatched ? "adj_x" : "transpose_a")) {
            dense.attributes = {{"transpose_b", node.flag(isBatched ? "adj_y" : "transpose_b")},
                                {"takes_matrix", !isBatched}};
            return Product{withReadingAhead(std::move(dense)), channels, id};
        }
        if (node.opName == "Einsum" && input.isComplete()) {
            if (const Tensor matrix = einsumWeights(node, input, weights)) {
                dense.attributes = {};
                dense.inputs[1] = plan_.addConstant(matrix);
                return Product{std::move(dense), matrix.dim(1), id};
            }
        }
        return std::nullopt;
    }

    /// A recurrent layer multiplies its input one step at a time, from a list that its loop only hands on.
    Node withReadingAhead(Node dense) const {
        const Node& item = plan_.nodes[dense.inputs[0].node];
        if (item.opName != "TensorListGetItem" || item.inputs.size() < 2 || plan_.isStep(item.inputs[0].node) ||
            std::ranges::count(plan_.results, item.inputs[0]) == 0) {
            return dense;
        }
        dense.inputs.insert(dense.inputs.end(), item.inputs.begin(), item.inputs.begin() + 2);
        return withOp(std::move(dense), "_FusedDenseOfItem");
    }

    bool absorb(Product& product, NodeId id) {
        const Node& node = plan_.nodes[id];
        if (isTaken_[id] || node.inputs.empty()) {
            return false;
        }
        const Output own{product.last, 0};
        const Shape& shape = plan_.fact(own).shape;
        const std::string& op = node.opName;
        if (op == "Reshape" || op == "Squeeze" || op == "ExpandDims") {
            return node.inputs[0] == own && shape.isComplete() && plan_.fact({id, 0}).shape.isComplete() &&
                   (node.inputs.size() == 1 || plan_.isConstant(node.inputs[1].node));
        }
        if (!plan_.isSoundFloatStep(id) || plan_.fact({id, 0}).shape != shape) {
            return false;
        }
        if (op == "Relu" || op == "Relu6") {
            return clamp(product, 0, op == "Relu" ? INFINITY : 6);
        }
        if (node.inputs.size() != 2) {
            return false;
        }
        const bool isFirst = node.inputs[0] == own;
        const Output other = node.inputs[isFirst ? 1 : 0];
        const bool isSum = op == "Add" || op == "AddV2";
        if (!plan_.isConstant(other.node)) {
            const bool isResidual = isSum && !product.isClamped && product.node.inputs.size() == 2 &&
                                    shape.isComplete() && plan_.fact(other).shape == shape;
            if (isResidual) {
                product.hasAddend = true;
                product.node.inputs.push_back(other);
            }
            return isResidual;
        }
        const Tensor& value = plan_.fact(other).value;
        if (op == "Maximum" || op == "Minimum") {
            const float bound = value.count() == 1 ? value.only<float>() : NAN;
            return op == "Maximum" ? clamp(product, bound, INFINITY) : clamp(product, -INFINITY, bound);
        }
        const Tensor vector = product.isClamped ? Tensor() : perChannel(value, shape, product.channels);
        if (!vector) {
            return false;
        }
        if (isSum || (op == "Sub" && isFirst)) {
            Tensor& bias = product.affine.bias;
            bias = kernels::apply(isSum ? element::add : element::subtract, bias ? bias : Tensor::scalar(0.0F), vector);
            return true;
        }
        return (op == "Mul" && scale(product, vector)) ||
               (op == "RealDiv" && isFirst && scale(product, kernels::apply(element::reciprocal, vector)));
    }

    static bool scale(Product& product, const Tensor& factors) {
        // Infinity times each term would give another result than infinity times their sum.
        const auto isOrdinary = [](float factor) { return std::isfinite(factor); };
        if (product.hasAddend || !std::ranges::all_of(factors.values<float>(), isOrdinary)) {
            return false;
        }
        auto& [weights, bias] = product.affine;
        weights = weights ? kernels::apply(element::multiply, weights, factors) : factors;
        bias = bias ? kernels::apply(element::multiply, bias, factors) : bias;
        return true;
    }

    static bool clamp(Product& product, float low, float high) {
        kernels::Epilogue& range = product.epilogue;
        if (!(low <= range.high && high >= range.low)) {
            return false;
        }
        range.low = std::max(range.low, low);
        range.high = std::min(range.high, high);
        product.isClamped = true;
        return true;
    }

    /// A constant operand as one value for each column; no tensor if it varies along the rows too.
    static Tensor perChannel(const Tensor& value, const Shape& result, Index channels) {
        Shape varying = value.shape();
        while (varying.rank() > 0 && varying[0] == 1) {
            varying.erase(0);
        }
        const Shape covered = result.from(std::max(result.rank() - varying.rank(), 0));
        const bool fits =
            std::ranges::equal(varying, covered, [](Index size, Index full) { return size == 1 || size == full; });
        if (!fits || !covered.isComplete() || covered.count() == 0 || channels % covered.count() != 0) {
            return {};
        }
        return kernels::broadcastTo(value.reshaped(varying), Shape{channels / covered.count()} + covered)
            .reshaped({channels});
    }

    void finish(Product product) {
        const auto existing = product.node.attributes.all();
        std::vector<Attribute> attributes;
        std::ranges::copy_if(existing, std::back_inserter(attributes),
                             [](const Attribute& each) { return !each.name.starts_with('_') && each.name != "N"; });
        attributes.push_back({"N", Index{product.hasAddend ? 1 : 0}});
        if (product.affine.scale) {
            attributes.push_back({fused::scale, sourceOf(product.affine.scale)});
        }
        if (product.affine.bias) {
            attributes.push_back({fused::bias, sourceOf(product.affine.bias)});
        }
        if (product.isClamped) {
            attributes.push_back({fused::range, std::vector{product.epilogue.low, product.epilogue.high}});
        }
        if (const Shape& shape = plan_.fact({product.last, 0}).shape; shape.isComplete()) {
            attributes.push_back({fused::shape, shape});
        }
        product.node.attributes = std::move(attributes);
        plan_.nodes[product.last] = std::move(product.node);
    }

    PlanGraph& plan_;
    const Uses& uses_;
    std::vector<bool> isTaken_;
};

}  // namespace

bool fuseProducts(PlanGraph& plan, const Uses& uses) {
    return ProductFusion(plan, uses).run();
}

}  // namespace tensorscope
