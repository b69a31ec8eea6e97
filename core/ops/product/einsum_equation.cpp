#include "core/ops/product/einsum_equation.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <cctype>

namespace tensorscope {
namespace {

constexpr std::string_view ellipsis = "...";

/// An ellipsis's axes are counted from its end, since they broadcast. Their labels are no letters.
std::string ellipsisLabels(int count) {
    std::string labels;
    for (int i = count; i > 0; --i) {
        labels += static_cast<char>(i);
    }
    return labels;
}

/// Removes the ellipsis from a term, and gives its position.
std::size_t takeEllipsis(std::string& term) {
    const std::size_t at = term.find(ellipsis);
    if (at != std::string::npos) {
        term.erase(at, ellipsis.size());
    }
    require(std::ranges::all_of(term, [](unsigned char label) { return std::isalpha(label); }),
            "the subscripts '{}' may hold only letters and one ellipsis", term);
    return at;
}

}  // namespace

std::optional<EinsumEquation> EinsumEquation::parse(std::string_view text, std::span<const Shape> operands) {
    const std::size_t arrow = text.find("->");
    const std::vector<std::string_view> terms = split(text.substr(0, arrow), ',');
    require(arrow != std::string_view::npos && terms.size() == operands.size() && terms.size() <= 2,
            "the equation '{}' does not describe {} inputs and an output", text, operands.size());
    EinsumEquation equation{{}, std::string(text.substr(arrow + 2)), {}};
    equation.sizes.fill(unknownSize);
    Shape broadcastAxes;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        std::string labels(terms[i]);
        const Shape& shape = operands[i];
        if (const std::size_t at = takeEllipsis(labels); at != std::string::npos) {
            if (!shape.hasRank()) {
                return std::nullopt;
            }
            const int count =
                shape.withRankAtLeast(static_cast<int>(labels.size())).rank() - static_cast<int>(labels.size());
            broadcastAxes = broadcast(broadcastAxes, shape.from(static_cast<int>(at)).slice(0, count));
            labels.insert(at, ellipsisLabels(count));
        }
        shape.withRank(static_cast<int>(labels.size()));
        for (int axis = 0; axis < std::ssize(labels); ++axis) {
            if (Index& size = equation.sizes[labels[axis]]; labels[axis] > maxRank) {
                require(compatible({size}, {shape[axis]}), "'{}' in '{}' stands for the sizes {} and {}", labels[axis],
                        text, size, shape[axis]);
                size = mergeSizes(size, shape[axis]);
            }
        }
        equation.inputs.push_back(std::move(labels));
    }
    for (int label = 1; label <= broadcastAxes.rank(); ++label) {
        equation.sizes[label] = broadcastAxes[-label];
    }
    const std::size_t at = takeEllipsis(equation.output);
    require(at != std::string::npos || broadcastAxes.rank() == 0, "the output of '{}' lacks the ellipsis", text);
    equation.output.insert(at == std::string::npos ? 0 : at, ellipsisLabels(broadcastAxes.rank()));
    const std::string known = equation.inputs.front() + equation.inputs.back();
    for (const char label : equation.output) {
        require(known.find(label) != std::string::npos && std::ranges::count(equation.output, label) == 1,
                "'{}' in the output of '{}' must stand there once, and in an input", label, text);
    }
    return equation;
}

Shape EinsumEquation::shapeOf(std::string_view labels) const {
    Shape shape;
    for (const char label : labels) {
        shape.append(sizes[label]);
    }
    return shape;
}

}  // namespace tensorscope
