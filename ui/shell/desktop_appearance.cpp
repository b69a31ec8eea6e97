#include "ui/shell/desktop_appearance.h"

#include "ui/style/theme.h"

#include <QtDBus/QDBusConnection>
#include <QtDBus/QDBusMessage>

namespace tensorscope::ui {
namespace {

constexpr auto service = "org.freedesktop.portal.Desktop";
constexpr auto path = "/org/freedesktop/portal/desktop";
constexpr auto interface = "org.freedesktop.portal.Settings";
constexpr auto appearance = "org.freedesktop.appearance";
constexpr auto colorScheme = "color-scheme";

enum Scheme : unsigned { NoPreference, PrefersDark, PrefersLight };

/// The answer to Read has one variant inside another.
unsigned schemeIn(const QDBusVariant& value) {
    const QVariant inner = value.variant();
    return inner.canConvert<QDBusVariant>() ? schemeIn(inner.value<QDBusVariant>()) : inner.toUInt();
}

}  // namespace

void DesktopAppearance::listen() {
    QDBusConnection bus = QDBusConnection::sessionBus();
    bus.connect(service, path, interface, "SettingChanged", this, SLOT(follow(QString, QString, QDBusVariant)));
    QDBusMessage question = QDBusMessage::createMethodCall(service, path, interface, "Read");
    question << QString(appearance) << QString(colorScheme);
    bus.callWithCallback(question, this, SLOT(takeFirstAnswer(QDBusVariant)));
}

void DesktopAppearance::follow(const QString& group, const QString& key, const QDBusVariant& value) {
    // GNOME's switch goes from dark to no preference.
    if (group == appearance && key == colorScheme) {
        setDesktopIsDark(schemeIn(value) == PrefersDark);
    }
}

void DesktopAppearance::takeFirstAnswer(const QDBusVariant& value) {
    if (const unsigned scheme = schemeIn(value); scheme == PrefersDark || scheme == PrefersLight) {
        setDesktopIsDark(scheme == PrefersDark);
    }
}

}  // namespace tensorscope::ui
