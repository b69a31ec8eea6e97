#include "core/kernels/ctc.h"

#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/kernels/scan.h"
#include "core/kernels/softmax.h"
#include "core/ops/arguments.h"

#include <cmath>

namespace tensorscope {
namespace {

using kernels::CtcPath;

/// Input 0 is [time, batch, classes], and the last input has each sequence's length.
Shape expectSequences(const InferContext& c) {
    const Shape scores = expectRank(c, 0, 3);
    require(scores[2] != 0, "scores of shape {} have no classes", scores);
    return {scores[0], expectShape(c, c.inputCount() - 1, {scores[1]})[0], scores[2]};
}

Indices checkedLengths(const KernelContext& c) {
    Indices lengths = c.input(c.inputCount() - 1).toIndices();
    const Index steps = c.input(0).dim(0);
    for (const Index length : lengths) {
        require(length >= 0 && length <= steps, "a sequence_length is {}, but there are {} steps", length, steps);
    }
    return lengths;
}

/// The log probabilities of each sequence, whose last class is the blank.
class Sequences {
public:
    explicit Sequences(const KernelContext& c)
        : scores_(DType::Float64, c.input(0).shape()), lengths_(checkedLengths(c)) {
        kernels::logSoftmax(scores_, kernels::cast(c.input(0), DType::Float64));
    }

    Index count() const { return std::ssize(lengths_); }

    /// Calls `work(number, scores)` for each sequence, on all workers.
    void forEach(Callback<void(Index, const kernels::CtcScores&)> work) const {
        const Index classes = scores_.dim(2);
        parallelFor(count(), 10 * scores_.dim(0) * classes, [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                work(i, {scores_.data<double>() + (lengths_[i] > 0 ? i * classes : 0), lengths_[i], classes,
                         count() * classes});
            }
        });
    }

private:
    Tensor scores_;
    Indices lengths_;
};

/// The outputs are the indices, the values and the shape of a sparse tensor for each path, and then the scores.
void inferDecoded(InferContext& c) {
    const int paths = c.outputCount() / 3;
    for (int path = 0; path < paths; ++path) {
        c.setShape(path, {unknownSize, 2});
        c.setShape(paths + path, {unknownSize});
        c.setShape(2 * paths + path, {2});
    }
    c.setShape(3 * paths, {expectSequences(c)[1], paths});
}

/// `decoded` has the paths of each sequence.
void setDecoded(KernelContext& c, const std::vector<std::vector<CtcPath>>& decoded) {
    const int paths = c.outputCount() / 3;
    Tensor scores(DType::Float64, c.outputShape(3 * paths));
    for (int path = 0; path < paths; ++path) {
        Indices positions;
        Indices labels;
        Index longest = 0;
        for (Index sequence = 0; sequence < std::ssize(decoded); ++sequence) {
            const CtcPath& found = decoded[sequence][path];
            for (Index i = 0; i < std::ssize(found.labels); ++i) {
                positions.insert(positions.end(), {sequence, i});
                labels.push_back(found.labels[i]);
            }
            longest = std::max(longest, std::ssize(found.labels));
            scores.mutableData<double>()[sequence * paths + path] = found.score;
        }
        c.setOutput(path, Tensor::of({std::ssize(labels), 2}, positions));
        c.setOutput(paths + path, Tensor::vector(labels));
        c.setOutput(2 * paths + path, Tensor::vector(Indices{std::ssize(decoded), longest}));
    }
    c.setOutput(3 * paths, kernels::cast(scores, c.input(0).dtype()));
}

void runGreedyDecoder(KernelContext& c) {
    const Tensor& scores = c.input(0);
    const Index classes = scores.dim(2);
    const Index given = c.node().integer("blank_index");
    const Index blank = given < 0 ? given + classes : given;
    require(blank >= 0 && blank < classes, "the blank_index {} is not one of {} classes", given, classes);
    const bool mergesRepeats = c.node().flag("merge_repeated");
    const Indices lengths = checkedLengths(c);
    const Tensor positions = kernels::positionsOf(kernels::Reduction::Max, scores, 2);
    const std::span<const Index> bestClasses = positions.values<Index>();
    const Index batch = std::ssize(lengths);
    std::vector<std::vector<CtcPath>> decoded(batch, {CtcPath{}});
    parallelFor(batch, 40 * scores.dim(0), [&](Index begin, Index end) {
        for (Index sequence = begin; sequence < end; ++sequence) {
            CtcPath& path = decoded[sequence][0];
            for (Index time = 0, previous = blank; time < lengths[sequence]; ++time) {
                const Index step = time * batch + sequence;
                // In TensorFlow, nothing beats a NaN in the first class.
                const Index best = std::isnan(scores.toDouble(step * classes)) ? 0 : bestClasses[step];
                path.score -= scores.toDouble(step * classes + best);
                if (best != blank && !(mergesRepeats && best == previous)) {
                    path.labels.push_back(best);
                }
                previous = best;
            }
        }
    });
    setDecoded(c, decoded);
}

void mergeRepeats(Indices& labels) {
    labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
}

void runBeamSearchDecoder(KernelContext& c) {
    const Index width = c.node().integer("beam_width");
    require(width > 0, "its beam_width must be positive, not {}", width);
    const Sequences sequences(c);
    std::vector<std::vector<CtcPath>> decoded(sequences.count());
    sequences.forEach([&](Index i, const kernels::CtcScores& scores) {
        decoded[i] = kernels::beamSearch(scores, width, c.node().integer("top_paths"));
        if (c.node().flag("merge_repeated")) {
            for (CtcPath& path : decoded[i]) {
                mergeRepeats(path.labels);
            }
        }
    });
    setDecoded(c, decoded);
}

void inferLoss(InferContext& c) {
    expectShape(c, 2, {expectShape(c, 1, {unknownSize, 2})[0]});
    const Shape scores = expectSequences(c);
    c.setShape(0, {scores[1]});
    c.setShape(1, scores);
}

/// The labels of each sequence, from their sparse form. The blank, which is the last class, may pad them.
std::vector<Indices> labelsOf(const KernelContext& c) {
    const Index blank = c.input(0).dim(2) - 1;
    const Indices values = c.input(2).toIndices();
    std::vector<Indices> labels(c.input(0).dim(1));
    for (Index i = 0; i < std::ssize(values); ++i) {
        const Index sequence = c.input(1).data<Index>()[2 * i];
        require(sequence >= 0 && sequence < std::ssize(labels), "a label is for sequence {}, of {}", sequence,
                labels.size());
        labels[sequence].push_back(values[i]);
    }
    for (Indices& sequence : labels) {
        while (!sequence.empty() && sequence.back() >= blank) {
            sequence.pop_back();
        }
        for (const Index label : sequence) {
            require(label >= 0 && label < blank, "the label {} is outside [0, {})", label, blank);
        }
    }
    return labels;
}

void runLoss(KernelContext& c) {
    const Sequences sequences(c);
    std::vector<Indices> labels = labelsOf(c);
    Tensor losses = Tensor::zeros(DType::Float64, c.outputShape(0));
    Tensor gradient = Tensor::zeros(DType::Float64, c.outputShape(1));
    sequences.forEach([&](Index i, const kernels::CtcScores& scores) {
        const bool fits = std::ssize(labels[i]) <= scores.steps;
        require(fits || scores.steps == 0 || c.node().flag("ignore_longer_outputs_than_inputs"),
                "sequence {} has {} labels, but only {} steps", i, labels[i].size(), scores.steps);
        if (c.node().flag("preprocess_collapse_repeated")) {
            mergeRepeats(labels[i]);
        }
        if (fits && scores.steps > 0) {
            losses.mutableData<double>()[i] = kernels::ctcLoss(scores, labels[i], c.node().flag("ctc_merge_repeated"),
                                                               gradient.mutableData<double>() + i * scores.classes);
        }
    });
    c.setOutput(0, kernels::cast(losses, c.input(0).dtype()));
    c.setOutput(1, kernels::cast(gradient, c.input(0).dtype()));
}

}  // namespace

void registerCtcOps(OpRegistry& ops) {
    ops.add({.name = "CTCGreedyDecoder",
             .inputs = "inputs: T, sequence_length: int32",
             .outputs = "decoded_indices: int64, decoded_values: int64, decoded_shape: int64, log_probability: T",
             .attributes = "merge_repeated: bool = false, blank_index: int = -1, T: type = float32",
             .summary = "Reads labels from the best class of each time step.",
             .infer = inferDecoded,
             .cost = costPerInputElement,
             .kernel = runGreedyDecoder});
    ops.add({.name = "CTCBeamSearchDecoder",
             .inputs = "inputs: T, sequence_length: int32",
             .outputs = "decoded_indices: top_paths*int64, decoded_values: top_paths*int64, "
                        "decoded_shape: top_paths*int64, log_probability: T",
             .attributes = "beam_width: int, top_paths: int, merge_repeated: bool = true, T: type = float32",
             .summary = "Searches the scores of each time step for the most likely label sequences.",
             .infer = inferDecoded,
             .cost = costPerInputElement,
             .kernel = runBeamSearchDecoder});
    ops.add({.name = "CTCLoss",
             .inputs = "inputs: T, labels_indices: int64, labels_values: int32, sequence_length: int32",
             .outputs = "loss: T, gradient: T",
             .attributes = "preprocess_collapse_repeated: bool = false, ctc_merge_repeated: bool = true, "
                           "ignore_longer_outputs_than_inputs: bool = false, T: type = float32",
             .summary = "The negative log likelihood of label sequences over all their alignments, and its gradient.",
             .infer = inferLoss,
             .cost = costPerInputElement,
             .kernel = runLoss});
}

}  // namespace tensorscope
