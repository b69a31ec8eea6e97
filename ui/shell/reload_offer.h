#pragma once

#include "ui/state/editor.h"
#include "ui/widgets/banner.h"

#include <QTimer>

namespace tensorscope::ui {

/// Appears when a model's files or its attached checkpoint change on disk, with a button that reads them anew. It asks
/// the disk at intervals, which unlike a file watcher also works for network folders and for a folder that is replaced
/// whole.
class ReloadOffer : public Banner {
public:
    ReloadOffer(Workers& workers, Editor& editor);

    /// At once, unless that would lose edits: then it appears, and says so.
    void reloadOrAsk();

private:
    /// The diskStamp() of the model's files, and that of the attached checkpoint if there is one.
    using Stamps = std::vector<std::string>;

    void poll();
    void follow(const Stamps& stamps);
    void word();
    void reload();

    Editor& editor_;
    QAction* reload_;
    /// Those of the last poll, and those for which the offer was last made.
    Stamps seen_;
    Stamps offered_;
    QTimer pause_;
    Task polling_;
};

}  // namespace tensorscope::ui
