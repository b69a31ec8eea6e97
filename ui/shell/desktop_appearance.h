#pragma once

#include <QObject>
#include <QtDBus/QDBusVariant>

namespace tensorscope::ui {

/// Tells the theme whether the desktop is dark, now and whenever that changes. Qt 6.4 does not know, so this asks the
/// desktop's settings portal.
class DesktopAppearance : public QObject {
    Q_OBJECT

public:
    void listen();

public slots:
    /// The portal's SettingChanged.
    void follow(const QString& group, const QString& key, const QDBusVariant& value);
};

}  // namespace tensorscope::ui
