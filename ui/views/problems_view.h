#pragma once

#include "ui/state/document.h"
#include "ui/widgets/data_table.h"

namespace tensorscope::ui {

/// What `check` finds, worked out in the background whenever the contents change. Its window title counts them.
class ProblemsView : public DataTable {
public:
    /// `opened` gets the subject that a click selected.
    ProblemsView(Document& document, const Handler& opened);

private:
    void check();

    Document& document_;
    Task checking_;
};

}  // namespace tensorscope::ui
