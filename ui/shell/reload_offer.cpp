#include "ui/shell/reload_offer.h"

#include "core/formats/disk_stamp.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"

#include <QAction>

namespace tensorscope::ui {
namespace {

constexpr int pollMilliseconds = 700;

}  // namespace

ReloadOffer::ReloadOffer(Workers& workers, Editor& editor)
    : Banner(Closing::ByUser),
      editor_(editor),
      reload_(new QAction(themedIcon("initialize"), {}, this)),
      polling_(workers) {
    setAccessibleName("Offer to reload");
    offer(reload_);
    connect(reload_, &QAction::triggered, this, &ReloadOffer::reload);
    connect(&pause_, &QTimer::timeout, this, &ReloadOffer::poll);
    connect(&editor, &Editor::changed, this, [this] {
        if (!isHidden()) {
            word();
        }
    });
    pause_.start(pollMilliseconds);
}

void ReloadOffer::reloadOrAsk() {
    if (editor_.isModified()) {
        offered_.clear();
        word();
    } else {
        reload();
    }
}

void ReloadOffer::poll() {
    if (parentWidget()->isVisible() && !polling_.isRunning() && !editor_.isBusy()) {
        polling_.start([path = editor_.path()](Progress&) { return diskStamp(path); },
                       [this](const Result<std::string>& stamp) { follow(stamp.value_or("")); });
    }
}

void ReloadOffer::follow(const std::string& stamp) {
    // Files that are still being written, or are gone, cannot be read.
    const bool hasSettled = std::exchange(seen_, stamp) == stamp && !stamp.empty();
    if (stamp == editor_.stamp() && !std::exchange(offered_, {}).empty()) {
        hide();
    } else if (hasSettled && stamp != editor_.stamp() && std::exchange(offered_, stamp) != stamp) {
        word();
    }
}

void ReloadOffer::word() {
    QStringList sentences;
    if (!offered_.empty()) {
        sentences << modelTitle(editor_.path()) + " has changed on disk.";
    }
    if (editor_.isModified()) {
        sentences << "Reloading discards the edits that you have not saved.";
    }
    reload_->setText(editor_.isModified() ? "Discard Edits and Reload" : "Reload");
    say(editor_.isModified() ? Tone::Warning : Tone::Accent, sentences.join(' '));
    setHidden(sentences.isEmpty());
}

void ReloadOffer::reload() {
    hide();
    editor_.reload();
}

}  // namespace tensorscope::ui
