#pragma once

#include "ui/style/theme.h"

#include <QStringList>
#include <QThreadPool>
#include <QVariantMap>

namespace tensorscope::ui {

enum class Pane { Outline, Properties, Panels };

/// What is remembered from one start to the next. It is read once, and written on a worker, since that waits for the
/// disk.
class Preferences {
public:
    /// The user's own.
    Preferences();
    explicit Preferences(QString path);

    /// The newest first.
    QStringList recentPaths() const { return values_.value("recent").toStringList(); }
    void addRecentPath(const QString& path);
    void clearRecentPaths() { set("recent", {}); }

    Appearance appearance() const { return static_cast<Appearance>(values_.value("appearance").toInt()); }
    void setAppearance(Appearance appearance) { set("appearance", static_cast<int>(appearance)); }

    QByteArray geometry() const { return values_.value("geometry").toByteArray(); }
    void setGeometry(const QByteArray& geometry) { set("geometry", geometry); }

    /// Else a model opens on its overview.
    bool opensOnGraph() const { return values_.value("opensOnGraph", true).toBool(); }
    void setOpensOnGraph(bool opens) { set("opensOnGraph", opens); }

    bool isShown(Pane pane) const { return values_.value(keyOf(pane, "shown"), true).toBool(); }
    void setShown(Pane pane, bool shown) { set(keyOf(pane, "shown"), shown); }
    /// Its width or height, where the user has dragged its edge.
    int size(Pane pane, int byDefault) const { return values_.value(keyOf(pane, "size"), byDefault).toInt(); }
    void setSize(Pane pane, int size) { set(keyOf(pane, "size"), size); }
    void resetPanes();

private:
    static QString keyOf(Pane pane, const char* property);
    /// An invalid value brings back the default.
    void set(const QString& key, const QVariant& value);

    QString path_;
    QVariantMap values_;
    /// What this process has changed, which is all that it writes: another may have changed the rest.
    QVariantMap changes_;
    QThreadPool writer_;
};

}  // namespace tensorscope::ui
