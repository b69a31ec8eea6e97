#pragma once

#include "ui/models/overview.h"
#include "ui/state/document.h"
#include "ui/widgets/file_dialogs.h"

#include <QHBoxLayout>
#include <QScrollArea>

namespace tensorscope::ui {

/// What a model is and what it costs, with the choice of its tag set and its checkpoint.
class OverviewView : public QScrollArea {
public:
    /// `open` opens another file in a tab of its own.
    OverviewView(Document& document, QAction* attachCheckpoint, PathHandler open);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void show(const Overview& overview);
    QWidget* makeHeader();
    void addChoices(QHBoxLayout& row);
    QWidget* makeSection(const Overview::Section& section);

    Document& document_;
    QAction* attachCheckpoint_;
    PathHandler open_;
    /// What it shows is not of the present scene.
    bool isStale_ = true;
    Task summing_;
};

}  // namespace tensorscope::ui
