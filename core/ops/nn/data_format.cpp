#include "core/base/text.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"

namespace tensorscope {
namespace {

/// Two orders of the same axes, a letter for each.
struct Formats {
    explicit Formats(const Node& node) : source(node.text("src_format")), target(node.text("dst_format")) {
        require((source.size() == 4 || source.size() == 5) && std::ranges::is_permutation(source, target),
                "'{}' and '{}' are not two orders of 4 or 5 axes", printable(source), printable(target));
    }

    std::string source;
    std::string target;
};

void runDimMap(KernelContext& c) {
    const auto [source, target] = Formats(c.node());
    const Index rank = std::ssize(source);
    Indices axes = c.input(0).toIndices();
    for (Index& axis : axes) {
        require(axis >= -rank && axis < rank, "'{}' has no axis {}", printable(source), axis);
        axis = static_cast<Index>(target.find(source[(axis + rank) % rank]));
    }
    c.setOutput(0, Tensor::ofIndices(c.outputType(0), c.outputShape(0), axes));
}

void inferVecPermute(InferContext& c) {
    if (c.shape(0).rank() > 1) {
        expectShape(c, 0, {unknownSize, 2});
    }
    c.setShape(0, c.shape(0).withRankAtLeast(1));
}

void runVecPermute(KernelContext& c) {
    auto [source, target] = Formats(c.node());
    const Tensor& x = c.input(0);
    if (x.dim(0) != std::ssize(source)) {
        const auto isNotSpatial = [](char axis) { return axis != 'D' && axis != 'H' && axis != 'W'; };
        std::erase_if(source, isNotSpatial);
        std::erase_if(target, isNotSpatial);
    }
    require(x.dim(0) == std::ssize(source), "it needs an entry for each axis or each spatial axis, not {}", x.dim(0));
    Indices rows;
    for (const char axis : target) {
        rows.push_back(static_cast<Index>(source.find(axis)));
    }
    c.setOutput(0, pickRows(x, rows));
}

OpDef formatRow(std::string_view name, std::string_view summary, void (*infer)(InferContext&),
                void (*kernel)(KernelContext&)) {
    return {.name = name,
            .inputs = "x: T",
            .outputs = "y: T",
            .attributes = "T: type = int32, src_format: string = 'NHWC', dst_format: string = 'NCHW'",
            .summary = summary,
            .infer = infer,
            .kernel = kernel};
}

}  // namespace

void registerDataFormatOps(OpRegistry& ops) {
    ops.add(
        formatRow("DataFormatDimMap", "Renumbers axes from one data format to another.", inferSameShape, runDimMap));
    ops.add(formatRow("DataFormatVecPermute", "Reorders the entries for each axis from one data format to another.",
                      inferVecPermute, runVecPermute));
}

}  // namespace tensorscope
