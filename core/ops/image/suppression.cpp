#include "core/base/parallel.h"
#include "core/kernels/matmul.h"
#include "core/kernels/order.h"
#include "core/ops/arguments.h"

#include <unordered_map>

namespace tensorscope {
namespace {

struct Box {
    /// From two opposite corners, each as y and x.
    explicit Box(const float* corners)
        : top(std::min(corners[0], corners[2])),
          left(std::min(corners[1], corners[3])),
          bottom(std::max(corners[0], corners[2])),
          right(std::max(corners[1], corners[3])),
          area((bottom - top) * (right - left)) {}

    float top, left, bottom, right, area;
};

inline float intersectionOverUnion(const Box& a, const Box& b) {
    if (a.area <= 0 || b.area <= 0) {
        return 0;
    }
    const float shared = std::max(std::min(a.bottom, b.bottom) - std::max(a.top, b.top), 0.0F) *
                         std::max(std::min(a.right, b.right) - std::max(a.left, b.left), 0.0F);
    return shared / (a.area + b.area - shared);
}

struct Suppression {
    Index mostBoxes;
    float overlapThreshold;
    float scoreThreshold = std::numeric_limits<float>::lowest();
    /// If positive, overlap lowers a box's score instead of removing the box.
    float softness = 0;
};

struct Candidate {
    Index box;
    float score;
    /// How many of the chosen boxes have had their effect on the score.
    Index compared = 0;

    bool operator<(const Candidate& other) const {
        return score < other.score || (score == other.score && box > other.box);
    }
};

using Candidates = std::vector<Candidate>;

Candidates candidatesAbove(float threshold, const Tensor& scores) {
    Candidates candidates;
    Index box = 0;
    for (const float score : scores.values<float>()) {
        if (score > threshold) {
            candidates.push_back({box, score});
        }
        ++box;
    }
    return candidates;
}

/// Applies the boxes that were chosen since the candidate's last turn, and tells whether it survives them.
template <class Overlap>
bool survives(Candidate& candidate, const Candidates& chosen, const Suppression& rule, const Overlap& overlapOf) {
    const Index compared = std::exchange(candidate.compared, std::ssize(chosen));
    for (Index i = std::ssize(chosen) - 1; i >= compared && candidate.score > rule.scoreThreshold; --i) {
        const float overlap = overlapOf(candidate.box, chosen[i].box);
        if (rule.softness > 0) {
            candidate.score *= std::exp(-0.5F / rule.softness * overlap * overlap);
        } else if (!(overlap <= rule.overlapThreshold)) {
            return false;
        }
    }
    return candidate.score > rule.scoreThreshold;
}

/// The best boxes that no better one overlaps too much, best first.
template <class Overlap>
Candidates suppress(const Tensor& scores, const Suppression& rule, const Overlap& overlapOf) {
    Candidates queue = candidatesAbove(rule.scoreThreshold, scores);
    Candidates chosen;
    std::make_heap(queue.begin(), queue.end());
    while (!queue.empty() && std::ssize(chosen) < rule.mostBoxes) {
        checkCancelled();
        std::pop_heap(queue.begin(), queue.end());
        Candidate& best = queue.back();
        const float scoreBefore = best.score;
        if (!survives(best, chosen, rule, overlapOf)) {
            queue.pop_back();
        } else if (best.score == scoreBefore) {
            chosen.push_back(best);
            queue.pop_back();
        } else {
            std::push_heap(queue.begin(), queue.end());
        }
    }
    return chosen;
}

void requireIouThreshold(float threshold) {
    require(threshold >= 0 && threshold <= 1, "the iou_threshold must be from 0 to 1, not {}", threshold);
}

bool pads(const Node& node) {
    return node.hasFlag("pad_to_max_output_size");
}

/// The outputs are the chosen boxes' numbers, then in later versions their scores, and how many there are.
void inferChosen(InferContext& c) {
    expectScalarsFrom(c, 2);
    const Index limit = sizeInput(c, 2, "max_output_size");
    for (int i = 0; i < c.outputCount(); ++i) {
        const bool isCount = i > 0 && i == c.outputCount() - 1;
        c.setShape(i, isCount ? Shape{} : Shape{pads(c.node()) ? limit : unknownSize});
    }
}

void inferSuppression(InferContext& c) {
    expectShape(c, 1, {expectShape(c, 0, {unknownSize, 4})[0]});
    inferChosen(c);
}

void inferOverlapSuppression(InferContext& c) {
    const Index count = expectRank(c, 1, 1)[0];
    expectShape(c, 0, {count, count});
    inferChosen(c);
}

/// Each version of the op adds an input to those of the one before.
Suppression suppressionOf(const KernelContext& c) {
    Suppression rule{c.input(2).toIndex(),
                     c.inputCount() > 3 ? c.input(3).only<float>() : c.node().real("iou_threshold")};
    if (c.inputCount() > 4) {
        rule.scoreThreshold = c.input(4).only<float>();
    }
    if (c.inputCount() > 5) {
        rule.softness = c.input(5).only<float>();
        require(rule.softness >= 0, "the soft_nms_sigma must be at least 0, not {}", rule.softness);
    }
    return rule;
}

void setChosen(KernelContext& c, const Candidates& chosen) {
    const Shape shape = pads(c.node()) ? c.outputShape(0) : Shape{std::ssize(chosen)};
    Tensor boxes = Tensor::zeros(DType::Int32, shape);
    std::ranges::transform(chosen, boxes.mutableData<std::int32_t>(), &Candidate::box);
    c.setOutput(0, std::move(boxes));
    if (c.outputCount() == 3) {
        Tensor scores = Tensor::zeros(DType::Float32, shape);
        std::ranges::transform(chosen, scores.mutableData<float>(), &Candidate::score);
        c.setOutput(1, std::move(scores));
    }
    if (c.outputCount() > 1) {
        c.setOutput(c.outputCount() - 1, Tensor::scalar(static_cast<std::int32_t>(chosen.size())));
    }
}

void runSuppression(KernelContext& c) {
    const Suppression rule = suppressionOf(c);
    requireIouThreshold(rule.overlapThreshold);
    std::vector<Box> boxes;
    boxes.reserve(c.input(0).dim(0));
    for (std::span corners = c.input(0).values<float>(); !corners.empty(); corners = corners.subspan(4)) {
        boxes.emplace_back(corners.data());
    }
    setChosen(c,
              suppress(c.input(1), rule, [&](Index a, Index b) { return intersectionOverUnion(boxes[a], boxes[b]); }));
}

void runOverlapSuppression(KernelContext& c) {
    const Suppression rule = suppressionOf(c);
    const float* overlaps = c.input(0).data<float>();
    const Index count = c.input(1).count();
    setChosen(c, suppress(c.input(1), rule, [&](Index a, Index b) { return overlaps[a * count + b]; }));
}

void inferCombined(InferContext& c) {
    const Shape boxes = expectShape(c, 0, {unknownSize, unknownSize, unknownSize, 4});
    const Shape scores = expectShape(c, 1, {boxes[0], boxes[1], boxes[2] == 1 ? unknownSize : boxes[2]});
    expectScalarsFrom(c, 2);
    const Index perClass = sizeInput(c, 2, "max_output_size_per_class");
    Index total = sizeInput(c, 3, "max_total_size");
    require(perClass != 0 && total != 0, "it must be allowed to choose at least one box");
    if (c.node().flag("pad_per_class")) {
        total = std::min(total, multiplySizes(perClass, scores[2]));  // unknownSize is the least of all
    }
    c.setShape(0, {scores[0], total, 4});
    c.setShape(1, {scores[0], total});
    c.setShape(2, {scores[0], total});
    c.setShape(3, {scores[0]});
}

struct Detection {
    float score;
    Index category;
    const float* corners;
};

/// Visits the positions of the scores above the threshold, best first, while `visit` gives true. It orders only about
/// as many as are visited.
void forBestScores(const Tensor& scores, float threshold, Index expectedVisits, Callback<bool(Index)> visit) {
    const Tensor flat = scores.reshaped({scores.count()});
    const float* values = flat.data<float>();
    for (Index done = 0, wanted = 4 * expectedVisits; done < flat.count(); wanted *= 16) {
        const Indices best = kernels::extremePositions(flat, std::min(wanted, flat.count()), kernels::Extreme::Largest);
        for (; done < std::ssize(best); ++done) {
            checkCancelled();
            const float score = values[best[done]];
            if (!std::isnan(score) && !(score > threshold && visit(best[done]))) {
                return;
            }
        }
    }
}

/// The best boxes of one image that survive within their class. All classes share one order, so that the search
/// ends as soon as the image has enough.
std::vector<Detection> detect(const KernelContext& c, Index image, Index mostBoxes) {
    const Tensor boxes = itemOf(c.input(0), image);
    const Tensor scores = kernels::transposeMatrices(itemOf(c.input(1), image));
    const Index perClass = c.input(2).toIndex();
    const float threshold = c.input(4).only<float>();
    requireIouThreshold(threshold);
    std::unordered_map<Index, std::vector<Box>> chosenByClass;
    std::vector<Detection> detections;
    forBestScores(scores, c.input(5).only<float>(), mostBoxes, [&](Index position) {
        const auto [category, number] = std::div(position, boxes.dim(0));
        const float* corners = boxes.data<float>() + 4 * (number * boxes.dim(1) + category % boxes.dim(1));
        const Box box(corners);
        std::vector<Box>& chosen = chosenByClass[category];
        if (std::ssize(chosen) < perClass && std::ranges::none_of(chosen, [&](const Box& better) {
                return intersectionOverUnion(box, better) > threshold;
            })) {
            chosen.push_back(box);
            detections.push_back({scores.data<float>()[position], category, corners});
        }
        return std::ssize(detections) < mostBoxes;
    });
    return detections;
}

void runCombined(KernelContext& c) {
    const auto zeroed = [&](int output) {
        const std::span values = c.makeOutput(output).mutableValues<float>();
        std::ranges::fill(values, 0);
        return values;
    };
    const std::span boxes = zeroed(0);
    const std::span scores = zeroed(1);
    const std::span classes = zeroed(2);
    const std::span counts = c.makeOutput(3).mutableValues<std::int32_t>();
    const Index room = c.outputShape(1)[1];
    const bool clips = c.node().flag("clip_boxes");
    for (Index image = 0; image < std::ssize(counts); ++image) {
        const std::vector<Detection> detections = detect(c, image, room);
        counts[image] = static_cast<std::int32_t>(detections.size());
        for (Index i = 0; i < counts[image]; ++i) {
            const Index slot = image * room + i;
            scores[slot] = detections[i].score;
            classes[slot] = static_cast<float>(detections[i].category);
            std::transform(detections[i].corners, detections[i].corners + 4, &boxes[4 * slot],
                           [&](float corner) { return clips ? std::clamp(corner, 0.0F, 1.0F) : corner; });
        }
    }
}

OpDef suppressionRow(std::string_view name, std::string_view inputs, std::string_view outputs,
                     std::string_view attributes) {
    return {.name = name,
            .inputs = inputs,
            .outputs = outputs,
            .attributes = attributes,
            .summary = "Chooses the best boxes that no better one overlaps too much.",
            .infer = inferSuppression,
            .kernel = runSuppression,
            .widens = true};
}

}  // namespace

void registerSuppressionOps(OpRegistry& ops) {
    constexpr std::string_view withScoreThreshold =
        "boxes: T, scores: T, max_output_size: int32, iou_threshold: T_threshold, score_threshold: T_threshold";
    constexpr std::string_view types = "T: type = float32, T_threshold: type = float32";
    ops.add(suppressionRow("NonMaxSuppression", "boxes: float32, scores: float32, max_output_size: int32",
                           "selected_indices: int32", "iou_threshold: float = 0.5"));
    ops.add(suppressionRow("NonMaxSuppressionV2",
                           "boxes: T, scores: T, max_output_size: int32, iou_threshold: T_threshold",
                           "selected_indices: int32", types));
    ops.add(suppressionRow("NonMaxSuppressionV3", withScoreThreshold, "selected_indices: int32", types));
    ops.add(suppressionRow("NonMaxSuppressionV4", withScoreThreshold, "selected_indices: int32, valid_outputs: int32",
                           "T: type = float32, T_threshold: type = float32, pad_to_max_output_size: bool = false"));
    ops.add(suppressionRow(
        "NonMaxSuppressionV5",
        "boxes: T, scores: T, max_output_size: int32, iou_threshold: T, score_threshold: T, soft_nms_sigma: T",
        "selected_indices: int32, selected_scores: T, valid_outputs: int32",
        "T: type = float32, pad_to_max_output_size: bool = false"));
    ops.add({.name = "NonMaxSuppressionWithOverlaps",
             .inputs = "overlaps: float32, scores: float32, max_output_size: int32, overlap_threshold: float32, "
                       "score_threshold: float32",
             .outputs = "selected_indices: int32",
             .summary = "Chooses the best boxes that no better one overlaps too much, from a table of overlaps.",
             .infer = inferOverlapSuppression,
             .kernel = runOverlapSuppression});
    ops.add({.name = "CombinedNonMaxSuppression",
             .inputs = "boxes: float32, scores: float32, max_output_size_per_class: int32, max_total_size: int32, "
                       "iou_threshold: float32, score_threshold: float32",
             .outputs = "nmsed_boxes: float32, nmsed_scores: float32, nmsed_classes: float32, valid_detections: int32",
             .attributes = "pad_per_class: bool = false, clip_boxes: bool = true",
             .summary = "Suppresses overlapping boxes within each class, and keeps the best of each image.",
             .infer = inferCombined,
             .kernel = runCombined});
}

}  // namespace tensorscope
