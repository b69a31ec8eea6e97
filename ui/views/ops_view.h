#pragma once

#include "ui/views/table_view.h"

#include <QComboBox>

namespace tensorscope::ui {

/// The ops of a signature, the raw graph or a function.
class OpsView : public TableView {
public:
    explicit OpsView(Document& document);

private:
    void listGraphs();
    void refresh();

    QComboBox* graphs_;
    std::vector<GraphChoice> choices_;
};

}  // namespace tensorscope::ui
