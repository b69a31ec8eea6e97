#include "ui/shell/reload_offer.h"

#include "core/formats/disk_stamp.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"

#include <QAction>

#include <algorithm>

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
        polling_.start(
            [path = editor_.path(), attached = editor_.attachedPath()](Progress&) {
                return attached.empty() ? Stamps{diskStamp(path)} : Stamps{diskStamp(path), diskStamp(attached)};
            },
            [this](const Result<Stamps>& stamps) { follow(stamps.value_or(Stamps(1))); });
    }
}

void ReloadOffer::follow(const Stamps& stamps) {
    Stamps known{editor_.stamp()};
    if (!editor_.attachedPath().empty()) {
        known.push_back(editor_.attachedStamp());
    }
    // Files that are still being written, or are gone, cannot be read.
    const bool hasSettled = std::exchange(seen_, stamps) == stamps && std::ranges::none_of(stamps, std::ranges::empty);
    if (stamps == known && !std::exchange(offered_, {}).empty()) {
        hide();
    } else if (hasSettled && stamps.size() == known.size() && stamps != known &&
               std::exchange(offered_, stamps) != stamps) {
        word();
    }
}

void ReloadOffer::word() {
    QStringList sentences;
    if (!offered_.empty()) {
        const bool isOwn = offered_.front() != editor_.stamp() || editor_.attachedPath().empty();
        sentences << modelTitle(isOwn ? editor_.path() : editor_.attachedPath()) + " has changed on disk.";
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
