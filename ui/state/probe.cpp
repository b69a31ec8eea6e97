#include "ui/state/probe.h"

#include "core/model/tracing.h"
#include "core/tensor/value_text.h"
#include "ui/style/wording.h"

#include <QStringList>

#include <algorithm>

namespace tensorscope::ui {
namespace {

constexpr int histogramBins = 48;
constexpr int finePerBin = 4;
constexpr int mostNonFinite = 10'000;
constexpr Index previewLength = 12;
constexpr auto noValueYet = "This variable has no value yet. Initialize the variables, or attach a checkpoint.";

Measurements measure(const TensorSource& source, Progress& progress) {
    const Statistics statistics = statisticsOf(source, progress);
    const Histogram fine = histogramOf(source, statistics.min, statistics.max, histogramBins * finePerBin, progress);
    Measurements measurements{statistics, {fine.low, fine.high, Indices(histogramBins)}, previewOf(source), fine};
    for (std::size_t bin = 0; bin < fine.counts.size(); ++bin) {
        measurements.histogram.counts[bin / finePerBin] += fine.counts[bin];
    }
    if (statistics.nans + statistics.infinities > 0) {
        measurements.nonFinite = nonFiniteOf(source, mostNonFinite, progress);
    }
    return measurements;
}

/// A signature's name for an output says more than that of the call that delivers it.
std::string titleOf(const Scene& scene, Output tensor) {
    const EntryPoint& entry = scene.analysis->entry;
    const auto output = std::ranges::find(entry.outputs, tensor, &Endpoint::tensor);
    const bool isNamed = !entry.key.empty() && !scene.shown->isFunction() && output != entry.outputs.end();
    return isNamed ? output->name : scene.shown->tensorName(tensor);
}

}  // namespace

QString previewOf(const TensorSource& source) {
    const Index count = source.shape().count();
    const Tensor first = source.readRange(0, std::min(count, previewLength));
    QStringList texts;
    for (Index position = 0; position < first.count(); ++position) {
        texts << shown(elementText(first, position, 4));
    }
    return texts.join(", ") + (count > previewLength ? ", …" : "");
}

Probe::Probe(Document& document, Runner& runner)
    : document_(document),
      runner_(runner),
      looking_(document.workers(), "Replaying the run"),
      measuring_(document.workers(), "Reading the values") {
    connect(&document, &Document::selectionChanged, this, &Probe::refresh);
    connect(&runner, &Runner::stateChanged, this, &Probe::refresh);
    // A replay would hold up the run, which outdates it anyway.
    connect(&runner, &Runner::started, this, [this] { looking_.abandon(); });
    refresh();
}

void Probe::refresh() {
    const Item item = document_.selected();
    if (item == item_ && runner_.state() == state_) {
        return;
    }
    item_ = item;
    state_ = runner_.state();
    looking_.abandon();
    if (item.kind == Item::Kind::Op) {
        readOp(item.tensor());
    } else if (item.kind == Item::Kind::Weight) {
        const Weight& weight = document_.contents().weights[item.index];
        present(weight.label, state_->valueOf(weight), noValueYet,
                document_.contents().model->format != Format::Tensors);
    } else {
        present({}, nullptr, "Select an op or a variable to see its values.");
    }
}

void Probe::readOp(Output tensor) {
    const ShownGraph& graph = *document_.scene().shown;
    const std::string name = titleOf(document_.scene(), tensor);
    if (TensorSourcePointer constant = constantOf((*graph.graph)[tensor.node])) {
        return present(name, std::move(constant), {}, /*isWeight=*/true);
    }
    if ((*graph.facts)[tensor.node].outputs.empty()) {
        return present(name, nullptr, "This op has no output. It can be run as a target.");
    }
    if (graph.isFunction()) {
        return present(name, nullptr, "A function has values only where it is called. Select this op in a signature.");
    }
    const std::vector<Variable>& variables = document_.contents().network->variables();
    if (const auto variable = std::ranges::find(variables, tensor.node, &Variable::node); variable != variables.end()) {
        return present(name, state_->valueOf(*variable), noValueYet, /*isWeight=*/true);
    }
    if (!state_->canLook) {
        return present(name, nullptr, "Run the model, or run to this op, to see its value.");
    }
    present(name, nullptr, "Computing…");
    looking_.start(runner_.lookup(tensor), [this, name](const Result<TensorSourcePointer>& value) {
        if (value) {
            present(name, *value, "This op lies in a branch that the run did not take.");
        } else {
            presentFailure(name, value.error());
        }
    });
}

void Probe::present(std::string name, TensorSourcePointer source, const QString& whyNone, bool isWeight) {
    measuring_.abandon();
    if (const std::string damage = source ? source->knownDamage() : std::string(); !damage.empty()) {
        return presentFailure(std::move(name), {damage});
    }
    reading_ = {.name = std::move(name), .source = std::move(source), .isWeight = isWeight};
    if (reading_.source) {
        measuring_.start([values = reading_.source](Progress& progress) { return measure(*values, progress); },
                         [this](const Result<Measurements>& result) {
                             if (!result) {
                                 return presentFailure(reading_.name, result.error());
                             }
                             reading_.measurements = *result;
                             emit changed();
                         });
    } else {
        reading_.message = whyNone;
    }
    emit changed();
}

void Probe::presentFailure(std::string name, const Failure& failure) {
    reading_ = {.name = std::move(name), .message = sentence(failure.message), .isError = !failure.cancelled};
    emit changed();
}

}  // namespace tensorscope::ui
