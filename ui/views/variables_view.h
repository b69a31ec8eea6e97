#pragma once

#include "ui/models/weights_table.h"
#include "ui/views/table_view.h"

namespace tensorscope::ui {

/// The variables and stored tensors. Their statistics are gathered while it is visible, so that opening a model
/// reads no weights.
class VariablesView : public TableView {
public:
    VariablesView(Document& document, Runner& runner);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void advance(std::function<std::shared_ptr<const WeightsTable>(Progress&)> work);

    Runner& runner_;
    std::shared_ptr<const WeightsTable> weights_;
    Task measuring_;
};

}  // namespace tensorscope::ui
