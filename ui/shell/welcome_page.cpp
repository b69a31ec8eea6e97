#include "ui/shell/welcome_page.h"

#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <QApplication>
#include <QDir>
#include <QPushButton>

namespace tensorscope::ui {

std::vector<Sample> samples() {
    // An installed program is in bin/, beside share/. The build folder has both the program and a share/.
    for (const char* root : {"/..", ""}) {
        const QDir folder(QDir::cleanPath(QApplication::applicationDirPath() + root + "/share/tensorscope/samples"));
        if (folder.exists()) {
            return {{"Digit classifier", "A trained SavedModel with an example input", folder.filePath("digits")},
                    {"Initializers", "A MetaGraph to initialize and train", folder.filePath("initializers.meta")}};
        }
    }
    return {};
}

WelcomePage::WelcomePage(QAction* openFile, QAction* openFolder, PathHandler open)
    : open_(std::move(open)), recent_(makeColumn({}, 2)) {
    QToolButton* logo = makePicture(applicationIcon(), 64);
    QFrame* name = makeFrame(
        "", makeColumn({nullptr, makeLabel("Tensorscope", "brand"),
                        makeLabel("Open a TensorFlow model, run it, and see every tensor.", "muted"), nullptr},
                       2));
    QLabel* formats = makeLabel("SavedModels, MetaGraphs, frozen graphs, checkpoints and tensor files", "muted");
    QFrame* buttons = makeFrame("", makeRow({makeButton(openFile, "primary"), makeButton(openFolder)}));
    QVBoxLayout* invitation = makeColumn({}, 8, {24, 28, 24, 28});
    for (QWidget* part : std::initializer_list<QWidget*>{makeLabel("Drop a model anywhere in this window", "heading"),
                                                         formats, buttons}) {
        invitation->addWidget(part, 0, Qt::AlignHCenter);
    }
    invitation->insertSpacing(2, 8);

    QVBoxLayout* sampleLinks = makeColumn({}, 2);
    for (const Sample& sample : samples()) {
        sampleLinks->addWidget(makeLink("graph", sample.title, sample.description, sample.path));
    }
    QHBoxLayout* lists = makeRow({}, 20);
    for (const auto& [title, links] : {std::pair("Samples", sampleLinks), std::pair("Recent", recent_)}) {
        QLabel* caption = makeLabel(title, "caption");
        caption->setIndent(10);
        lists->addWidget(makeFrame("", makeColumn({caption, makeFrame("", links), nullptr}, 6)), 1);
    }

    QFrame* content = makeFrame("", makeColumn({makeFrame("", makeRow({logo, name, nullptr}, 12)),
                                                makeFrame("dropZone", invitation), makeFrame("", lists)},
                                               24));
    content->setFixedWidth(700);
    setProperty("look", "surface");
    setLayout(makeColumn({nullptr, makeFrame("", makeRow({nullptr, content, nullptr})), nullptr}, 0, {0, 12, 0, 48}));
}

void WelcomePage::setRecentPaths(const QStringList& paths) {
    constexpr int mostShown = 5;
    while (const std::unique_ptr<QLayoutItem> old{recent_->takeAt(0)}) {
        old->widget()->deleteLater();
    }
    for (const QString& path : paths.mid(0, mostShown)) {
        recent_->addWidget(makeLink("file", modelTitle(path.toStdString()), shown(path.toStdString()), path));
    }
    if (paths.isEmpty()) {
        QLabel* none = makeLabel("The models that you open will be listed here.", "muted");
        none->setMargin(10);
        recent_->addWidget(none);
    }
}

QWidget* WelcomePage::makeLink(const char* icon, const QString& title, const QString& detail, const QString& path) {
    auto* titleLabel = new ElidedLabel("link");
    auto* detailLabel = new ElidedLabel("muted");
    titleLabel->setText(title);
    detailLabel->setText(detail);
    QHBoxLayout* row = makeRow({makePicture(themedIcon(icon), 20)}, 6, {4, 6, 10, 6});
    row->addLayout(makeColumn({titleLabel, detailLabel}, 1), 1);

    auto* button = new QPushButton;
    button->setProperty("look", "link");
    button->setAccessibleName(title);
    button->setCursor(Qt::PointingHandCursor);
    button->setLayout(row);
    button->setFixedHeight(row->sizeHint().height());
    connect(button, &QPushButton::clicked, this, [this, path] { open_(path.toStdString()); });
    return button;
}

}  // namespace tensorscope::ui
