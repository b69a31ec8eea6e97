#include "ui/shell/preferences.h"

#include "ui/state/handed_over.h"

#include <QSettings>

#include <array>

namespace tensorscope::ui {

Preferences::Preferences() : Preferences(QSettings("tensorscope", "tensorscope").fileName()) {}

Preferences::Preferences(QString path) : path_(std::move(path)) {
    const QSettings file(path_, QSettings::IniFormat);
    for (const QString& key : file.allKeys()) {
        values_[key] = file.value(key);
    }
    writer_.setMaxThreadCount(1);
}

void Preferences::addRecentPath(const QString& path) {
    constexpr int most = 8;
    QStringList paths = recentPaths();
    paths.removeAll(path);
    paths.prepend(path);
    set("recent", paths.mid(0, most));
}

void Preferences::resetPanes() {
    for (const Pane pane : {Pane::Outline, Pane::Properties, Pane::Panels}) {
        set(keyOf(pane, "shown"), {});
        set(keyOf(pane, "size"), {});
    }
}

void Preferences::set(const QString& key, const QVariant& value) {
    values_.remove(key);
    if (value.isValid()) {
        values_[key] = value;
    }
    changes_[key] = value;
    // Dragging an edge makes many changes, and only the last needs writing.
    writer_.clear();
    writer_.start(HandedOver{[path = path_, changes = changes_] {
        QSettings file(path, QSettings::IniFormat);
        for (auto change = changes.begin(); change != changes.end(); ++change) {
            change->isValid() ? file.setValue(change.key(), *change) : file.remove(change.key());
        }
    }});
}

QString Preferences::keyOf(Pane pane, const char* property) {
    constexpr std::array names{"outline", "properties", "panels"};
    return QString("panes/%1/%2").arg(names.at(static_cast<std::size_t>(pane)), property);
}

}  // namespace tensorscope::ui
