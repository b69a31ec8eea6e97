#include "core/analysis/blame.h"

#include "core/analysis/non_finite_elements.h"
#include "core/base/error.h"
#include "core/graph/kernel_runner.h"

#include <cmath>

namespace tensorscope {
namespace {

/// Each costs a run of the node. What those beyond leave goes to the likeliest.
constexpr std::size_t mostSuspects = 8;

/// One trail for each origin, the earliest first.
std::vector<TrailPointer> suspectsAmong(std::span<const TracedTensor> inputs) {
    std::vector<TrailPointer> suspects;
    for (const TracedTensor& input : inputs) {
        for (const Strand& strand : input.strands) {
            if (std::ranges::count(suspects, strand.trail->origin, &Trail::origin) == 0) {
                suspects.push_back(strand.trail);
            }
        }
    }
    std::ranges::stable_sort(suspects, {}, [](const TrailPointer& trail) { return trail->origin->order; });
    return suspects;
}

/// What the output would be if nothing but `spared`, which may be null, were left of the inputs' faults.
/// Empty if the node does not run that way.
std::vector<Finiteness> outcomeWithOnly(const Origin* spared, const Node& node, std::span<const TracedTensor> inputs,
                                        int index) {
    Tensors arguments;
    for (const auto& [value, strands] : inputs) {
        const auto own =
            std::ranges::find(strands, spared, [](const Strand& strand) { return strand.trail->origin.get(); });
        arguments.push_back(
            strands.empty() ? value : healed(value, own != strands.end() ? own->elements : std::vector<bool>()));
    }
    try {
        return finitenessOf(runOnce(node, std::move(arguments))[index]);
    } catch (const Error&) {
        return {};
    }
}

}  // namespace

Strand wholeStrand(const Tensor& tensor, TrailPointer trail) {
    Strand strand{std::move(trail), {}};
    for (const Finiteness kind : finitenessOf(tensor)) {
        strand.elements.push_back(kind != Finiteness::Finite);
    }
    return strand;
}

TrailPointer likelier(const TrailPointer& a, const TrailPointer& b) {
    const auto doubt = [](const Origin& origin) {
        return std::pair(origin.culprit && origin.culprit->value == -INFINITY, origin.order);
    };
    return !a || (b && doubt(*b->origin) < doubt(*a->origin)) ? b : a;
}

std::vector<Strand> shareBlame(const Node& node, std::span<const TracedTensor> inputs, int index,
                               const Tensor& output) {
    const std::vector<TrailPointer> suspects = suspectsAmong(inputs);
    TrailPointer likeliest;
    for (const TrailPointer& suspect : suspects) {
        likeliest = likelier(likeliest, suspect);
    }
    if (suspects.empty() || node.op->effect != Effect::None) {
        return {wholeStrand(output, likeliest)};
    }

    std::vector<Finiteness> unexplained = finitenessOf(output);
    std::vector<Strand> strands;
    const auto credit = [&](const TrailPointer& trail, const std::vector<Finiteness>& outcome) {
        auto strand = std::ranges::find(strands, trail, &Strand::trail);
        for (std::size_t i = 0; outcome.size() == unexplained.size() && i < outcome.size(); ++i) {
            if (unexplained[i] != Finiteness::Finite && unexplained[i] == outcome[i]) {
                if (strand == strands.end()) {
                    strand = strands.insert(strand, {trail, std::vector<bool>(outcome.size())});
                }
                strand->elements[i] = true;
                unexplained[i] = Finiteness::Finite;
            }
        }
    };
    const auto isExplained = [&] { return std::ranges::count(unexplained, Finiteness::Finite) == output.count(); };
    credit(nullptr, outcomeWithOnly(nullptr, node, inputs, index));
    for (std::size_t i = 0; suspects.size() > 1 && i < std::min(suspects.size(), mostSuspects) && !isExplained(); ++i) {
        credit(suspects[i], outcomeWithOnly(suspects[i]->origin.get(), node, inputs, index));
    }
    credit(likeliest, unexplained);
    return strands;
}

}  // namespace tensorscope
