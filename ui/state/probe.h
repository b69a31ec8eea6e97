#pragma once

#include "core/analysis/extremes.h"
#include "core/analysis/statistics.h"
#include "ui/state/runner.h"

#include <QObject>

#include <optional>

namespace tensorscope::ui {

struct Measurements {
    Statistics statistics;
    Histogram histogram;
    /// The first few values.
    QString preview;
    /// The same with each bin cut into several.
    Histogram fineHistogram = {};
    /// The first few thousand.
    std::vector<PlacedValue> nonFinite = {};
};

/// The value of the selection.
struct Reading {
    std::string name;
    /// Null if there is no value, and then `message` says why, or what to do.
    TensorSourcePointer source = {};
    /// They arrive after the source.
    std::optional<Measurements> measurements = {};
    QString message = {};
    bool isError = false;
    /// It is a variable or a constant of a model, so that four axes are more likely a filter than a batch.
    bool isWeight = false;
};

/// Follows the selection and the runs, and finds the selected tensor's value, stored or computed.
class Probe : public QObject {
    Q_OBJECT

public:
    Probe(Document& document, Runner& runner);

    const Reading& reading() const { return reading_; }
    /// Shows a value, or with a null source why there is none, until the selection changes or a run ends.
    void present(std::string name, TensorSourcePointer source, const QString& whyNone, bool isWeight = false);

signals:
    void changed();

private:
    void refresh();
    void readOp(Output tensor);
    void presentFailure(std::string name, const Failure& failure);

    Document& document_;
    Runner& runner_;
    Reading reading_;
    /// What the reading was made for.
    std::optional<Item> item_;
    std::shared_ptr<const RunState> state_;
    Task looking_;
    Task measuring_;
};

/// The first few values of a tensor on one line.
QString previewOf(const TensorSource& source);

}  // namespace tensorscope::ui
