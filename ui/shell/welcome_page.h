#pragma once

#include "ui/widgets/file_dialogs.h"

#include <QFrame>
#include <QVBoxLayout>

namespace tensorscope::ui {

/// What shows while no model is open.
class WelcomePage : public QFrame {
public:
    WelcomePage(QAction* openFile, QAction* openFolder, PathHandler open);

    void setRecentPaths(const QStringList& paths);

private:
    QWidget* makeLink(const char* icon, const QString& title, const QString& detail, const QString& path);

    PathHandler open_;
    QVBoxLayout* recent_;
};

struct Sample {
    QString title;
    QString description;
    QString path;
};

/// Those that came with the program.
std::vector<Sample> samples();

}  // namespace tensorscope::ui
