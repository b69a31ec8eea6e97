#include "core/analysis/name_endings.h"

#include <algorithm>

namespace tensorscope {

std::optional<NameEndings::Match> NameEndings::nearest(std::string_view name) const {
    // Among sorted names, the longest common beginning is with a neighbour.
    const std::string wanted = reversed(name);
    const auto after = ids_.lower_bound(wanted);
    std::optional<Match> best;
    for (const auto neighbour : {after, after == ids_.begin() ? ids_.end() : std::prev(after)}) {
        if (neighbour == ids_.end()) {
            continue;
        }
        const std::size_t shared = std::ranges::mismatch(wanted, neighbour->first).in1 - wanted.begin();
        if (!best || shared > best->sharedLength) {
            best = {neighbour->second, reversed(neighbour->first), shared};
        }
    }
    return best;
}

}  // namespace tensorscope
