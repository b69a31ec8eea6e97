#pragma once

#include "ui/style/theme.h"

#include <QSettings>
#include <QStringList>

namespace tensorscope::ui {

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

private:
    QSettings settings_;
};

}  // namespace tensorscope::ui
