#pragma once

#include "ui/views/table_view.h"

namespace tensorscope::ui {

/// The ops of a signature, the raw graph or a function.
class OpsView : public TableView {
public:
    explicit OpsView(Document& document);

private:
    void refresh();
};

}  // namespace tensorscope::ui
