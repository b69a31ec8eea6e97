#pragma once

#include "ui/style/theme.h"

#include <QSettings>
#include <QStringList>

namespace tensorscope::ui {

enum class Pane { Outline, Properties, Panels };

/// What is remembered from one start to the next.
class Preferences {
public:
    /// The user's own.
    Preferences() : settings_("tensorscope", "tensorscope") {}
    explicit Preferences(const QString& path) : settings_(path, QSettings::IniFormat) {}

    /// The newest first.
    QStringList recentPaths() const { return settings_.value("recent").toStringList(); }
    void addRecentPath(const QString& path);
    void clearRecentPaths() { settings_.remove("recent"); }

    Appearance appearance() const { return static_cast<Appearance>(settings_.value("appearance").toInt()); }
    void setAppearance(Appearance appearance) { settings_.setValue("appearance", static_cast<int>(appearance)); }

    QByteArray geometry() const { return settings_.value("geometry").toByteArray(); }
    void setGeometry(const QByteArray& geometry) { settings_.setValue("geometry", geometry); }

    /// Else a model opens on its overview.
    bool opensOnGraph() const { return settings_.value("opensOnGraph", true).toBool(); }
    void setOpensOnGraph(bool opens) { settings_.setValue("opensOnGraph", opens); }

    bool isShown(Pane pane) const { return settings_.value(keyOf(pane, "shown"), true).toBool(); }
    void setShown(Pane pane, bool shown) { settings_.setValue(keyOf(pane, "shown"), shown); }
    /// Its width or height, where the user has dragged its edge.
    int size(Pane pane, int byDefault) const { return settings_.value(keyOf(pane, "size"), byDefault).toInt(); }
    void setSize(Pane pane, int size) { settings_.setValue(keyOf(pane, "size"), size); }
    void resetPanes() { settings_.remove("panes"); }

private:
    static QString keyOf(Pane pane, const char* property);

    QSettings settings_;
};

}  // namespace tensorscope::ui
