#include "ui/state/editor.h"

#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/formats/checkpoint/checkpoint.h"
#include "core/formats/disk_stamp.h"
#include "core/formats/open.h"
#include "ui/style/wording.h"

#include <algorithm>

namespace tensorscope::ui {
namespace {

/// Training deletes its older steps, and then the folder leads to the newest.
std::string stillThere(const std::string& path, const Model& old) {
    const bool isGone = std::ranges::count(old.checkpointChoices, path) > 0 && !isCheckpointPrefix(path);
    return isGone ? folderOf(path) : path;
}

/// With the steps that its checkpoint's folder has now.
Snapshot withPresentSteps(const Snapshot& model) {
    if (!model->stored || !isCheckpointPrefix(model->stored->path())) {
        return model;
    }
    const auto next = std::make_shared<Model>(*model);
    if (const auto found = attempt([&] { return findCheckpoint(folderOf(model->stored->path())); }); found && *found) {
        next->checkpointChoices = (*found)->choices;
    }
    return next;
}

Snapshot reopened(const Model& old, const std::string& path, const std::string& attached, Progress& progress) {
    const Snapshot model = openModel(stillThere(path, old), progress);
    require(model->metaGraphs.empty() == old.metaGraphs.empty() &&
                (model->stored || !old.stored || !old.metaGraphs.empty()),
            "{} is now another kind of file ({}); open it in a tab of its own", path, model->description);
    if (!attached.empty()) {
        return withPresentSteps(withCheckpoint(model, stillThere(attached, old), progress));
    }
    return model->metaGraphs.empty() ? withPresentSteps(model) : model;
}

}  // namespace

Editor::Editor(Document& document)
    : document_(document),
      current_(document.contents().model),
      task_(document.workers(), "Editing"),
      stamping_(document.workers()),
      stampingAttached_(document.workers()) {
    connect(&document, &Document::contentsChanged, this, &Editor::followDocument);
    markSaved(current_, current_->path);
}

Editor::~Editor() {
    undoable_.push_back({{}, std::move(current_)});
    undoable_.push_back({{}, std::move(saved_)});
    forget(undoable_);
    forget(redoable_);
}

void Editor::apply(const QString& title, Edit edit) {
    enqueue([this, title, edit = std::move(edit)] {
        replaceModel(edit, [this, title](Snapshot replaced) {
            undoable_.push_back({title, std::move(replaced)});
            forget(redoable_);
        });
    });
}

QString Editor::next(Direction direction) const {
    const std::vector<Step>& steps = direction == Direction::Undo ? undoable_ : redoable_;
    return steps.empty() ? QString() : steps.back().title;
}

void Editor::travel(Direction direction) {
    enqueue([this, direction] {
        if (history(direction).empty()) {
            return;
        }
        const Step step = history(direction).back();
        replaceModel(
            [model = step.model](const Snapshot&, Progress&) { return model; },
            [this, direction, title = step.title, home = step.home](Snapshot replaced) {
                Step back{title, std::move(replaced)};
                if (home) {
                    stamping_.abandon();
                    back.home = std::exchange(home_, *home);
                }
                history(direction).pop_back();
                history(direction == Direction::Undo ? Direction::Redo : Direction::Undo).push_back(std::move(back));
            });
    });
}

void Editor::reload() {
    enqueue([this] {
        const auto read = [path = path(), attached = attachedPath()](const Snapshot& old, Progress& progress) {
            return reopened(*old, path, attached, progress);
        };
        replaceModel(read, [this, isAttached = !attachedPath().empty()](Snapshot replaced) {
            undoable_.push_back({{}, std::move(replaced)});
            forget(undoable_);
            forget(redoable_);
            saved_ = current_;
            settleAt(current_->format == Format::Checkpoint ? current_->path : path());
            attached_.clear();
            if (isAttached) {
                noteAttached();
            }
        });
    });
}

std::string Editor::attachedPath() const {
    return current_->stored && attached_.contains(current_->stored->path()) ? current_->stored->path() : "";
}

std::string Editor::attachedStamp() const {
    const auto found = attached_.find(attachedPath());
    return found != attached_.end() ? found->second : "";
}

void Editor::markSaved(Snapshot model, std::string path) {
    saved_ = std::move(model);
    // Another step may have been chosen while this one was written.
    if (saved_->path == current_->path) {
        if (saved_->stored) {
            attached_.erase(saved_->stored->path());
        }
        settleAt(std::move(path));
    }
    emit changed();
}

void Editor::settleAt(std::string path) {
    home_.path = std::move(path);
    stamping_.start([path = home_.path](Progress&) { return diskStamp(path); },
                    [this](const Result<std::string>& stamp) { home_.stamp = stamp.value_or(""); });
}

void Editor::noteAttached() {
    const std::string path = current_->stored->path();
    attached_.try_emplace(path);
    stampingAttached_.start([path](Progress&) { return diskStamp(path); },
                            [this, path](const Result<std::string>& stamp) {
                                if (attached_.contains(path)) {
                                    attached_[path] = stamp.value_or("");
                                }
                            });
}

void Editor::forget(std::vector<Step>& steps) {
    document_.workers().discard(std::make_shared<std::vector<Step>>(std::exchange(steps, {})));
}

void Editor::enqueue(std::function<void()> request) {
    waiting_.push_back(std::move(request));
    startNext();
}

void Editor::startNext() {
    while (!task_.isRunning() && !waiting_.empty()) {
        const std::function<void()> request = std::move(waiting_.front());
        waiting_.pop_front();
        request();
    }
    emit changed();
}

void Editor::replaceModel(Edit edit, std::function<void(Snapshot)> record) {
    task_.start([old = document_.scene(), edit = std::move(edit)](
                    Progress& progress) { return old.withModel(edit(old.contents->model, progress)); },
                [this, record = std::move(record)](Result<Scene>& scene) {
                    if (!scene) {
                        waiting_.clear();
                        if (!scene.error().cancelled) {
                            emit refused(sentence(scene.error().message));
                        }
                    } else if (scene->contents->model != current_) {
                        record(std::exchange(current_, scene->contents->model));
                        document_.adopt(std::move(*scene));
                    }
                    startNext();
                });
}

/// Another checkpoint is no edit, but it must not be the end of those that are unsaved.
void Editor::followDocument() {
    const Snapshot& model = document_.contents().model;
    if (model == current_) {
        return;
    }
    task_.abandon();
    waiting_.clear();
    forget(redoable_);
    const bool wasModified = isModified();
    Step replaced{"Attach Checkpoint", std::exchange(current_, model)};
    if (model->metaGraphs.empty()) {
        // It is another file, and Save must not write it over the one before.
        replaced.home = home_;
        settleAt(model->path);
    } else {
        noteAttached();
    }
    undoable_.push_back(std::move(replaced));
    if (!wasModified) {
        forget(undoable_);
        saved_ = model;
    }
    emit changed();
}

}  // namespace tensorscope::ui
