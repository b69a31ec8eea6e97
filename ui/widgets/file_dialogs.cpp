#include "ui/widgets/file_dialogs.h"

#include <QFileDialog>
#include <QRegularExpression>

namespace tensorscope::ui {
namespace {

QFileDialog* makeDialog(QWidget* parent, const QString& title, QFileDialog::FileMode mode, const PathHandler& chosen) {
    auto* dialog = new QFileDialog(parent, title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(mode);
    dialog->resize(QSize(880, 540).boundedTo(parent->window()->size()));
    QObject::connect(dialog, &QFileDialog::fileSelected, parent,
                     [chosen](const QString& path) { chosen(path.toStdString()); });
    return dialog;
}

}  // namespace

void askForFile(QWidget* parent, const QString& title, const PathHandler& chosen) {
    makeDialog(parent, title, QFileDialog::ExistingFile, chosen)->open();
}

void askForFolder(QWidget* parent, const QString& title, const PathHandler& chosen) {
    makeDialog(parent, title, QFileDialog::Directory, chosen)->open();
}

void askWhereToSave(QWidget* parent, const QString& title, const QString& name, const std::vector<SaveType>& types,
                    const PathHandler& chosen) {
    QStringList filters;
    QStringList extensions;
    for (const SaveType& type : types) {
        extensions << QString::fromStdString(type.extension);
        filters << QString::fromStdString(type.description) + " (*" + extensions.back() + ')';
    }
    QFileDialog* dialog = makeDialog(parent, title, QFileDialog::AnyFile, chosen);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    dialog->setDefaultSuffix(extensions.value(0));
    dialog->selectFile(name.right(100).replace(QRegularExpression(R"([^\w-]+)"), "_"));
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog,
                     [dialog, filters, extensions](const QString& filter) {
                         dialog->setDefaultSuffix(extensions.value(filters.indexOf(filter)));
                     });
    dialog->open();
}

}  // namespace tensorscope::ui
