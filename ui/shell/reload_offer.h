#pragma once

#include "ui/state/editor.h"
#include "ui/widgets/banner.h"

#include <QTimer>

namespace tensorscope::ui {

/// Appears when a model's files change on disk, with a button that reads them anew. It asks the disk at intervals,
/// which unlike a file watcher also works for network folders and for a folder that is replaced whole.
class ReloadOffer : public Banner {
public:
    ReloadOffer(Workers& workers, Editor& editor);

    /// At once, unless that would lose edits: then it appears, and says so.
    void reloadOrAsk();

private:
    void poll();
    void follow(const std::string& stamp);
    void word();
    void reload();

    Editor& editor_;
    QAction* reload_;
    /// The diskStamp() of the last poll, and the one for which the offer was last made.
    std::string seen_;
    std::string offered_;
    QTimer pause_;
    Task polling_;
};

}  // namespace tensorscope::ui
