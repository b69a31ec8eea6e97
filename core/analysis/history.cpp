#include "core/analysis/history.h"

#include "core/analysis/value_difference.h"
#include "core/formats/checkpoint/checkpoint.h"
#include "core/formats/checkpoint/file_names.h"
#include "core/formats/stored_sources.h"

namespace tensorscope {

std::optional<std::size_t> History::Track::firstNan() const {
    const auto found = std::ranges::find_if(points, [](const auto& point) { return point && point->nans > 0; });
    return found == points.end() ? std::nullopt : std::optional<std::size_t>(found - points.begin());
}

std::optional<std::size_t> History::firstNan() const {
    std::optional<std::size_t> first;
    for (const Track& track : tracks) {
        if (const auto step = track.firstNan(); step && (!first || step < first)) {
            first = step;
        }
    }
    return first;
}

std::vector<std::string> History::namesAtFirstNan() const {
    const std::optional<std::size_t> first = firstNan();
    std::vector<std::string> names;
    for (const Track& track : tracks) {
        if (first && track.firstNan() == first) {
            names.push_back(track.name);
        }
    }
    return names;
}

History historyOf(std::span<const std::string> prefixes, Progress& progress) {
    History history;
    std::unordered_map<std::string, std::size_t> trackNamed;
    TensorStorePointer before;
    for (std::size_t step = 0; step < prefixes.size(); ++step) {
        const Index number = stepOf(prefixes[step]);
        history.steps.push_back({prefixes[step], number >= 0 ? number : static_cast<Index>(step)});
        const TensorStorePointer now = readCheckpoint({prefixes[step]}, progress).stored;

        std::vector<SourcePair> pairs;
        std::vector<std::size_t> tracks;
        for (const StoredTensor& tensor : now->tensors()) {
            requireIntact(*tensor.source);
            if (!isFloating(tensor.source->dtype()) && !isComplex(tensor.source->dtype())) {
                continue;
            }
            const auto [track, isNew] = trackNamed.try_emplace(tensor.name, history.tracks.size());
            if (isNew) {
                history.tracks.push_back({tensor.name, std::vector<std::optional<History::Point>>(prefixes.size())});
            }
            const StoredTensor* earlier = before ? before->find(tensor.name) : nullptr;
            const bool continues = earlier != nullptr && areComparable(*earlier->source, *tensor.source);
            pairs.push_back({continues ? earlier->source : tensor.source, tensor.source});
            tracks.push_back(track->second);
        }
        const std::vector<ValueDifference> results = compareValues(pairs, noTolerance, progress);
        for (std::size_t i = 0; i < results.size(); ++i) {
            const ValueDifference::Measures& measures = *results[i].measures;
            history.tracks[tracks[i]].points[step] = {
                measures.normOfB, pairs[i].a != pairs[i].b ? std::optional(measures.norm) : std::nullopt,
                measures.nansInB, measures.infinitiesInB};
        }
        before = now;
    }
    return history;
}

}  // namespace tensorscope
