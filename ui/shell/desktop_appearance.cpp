#include "ui/shell/desktop_appearance.h"

#include "ui/style/theme.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusPendingCall>

namespace tensorscope::ui {
namespace {

constexpr auto service = "org.freedesktop.portal.Desktop";
constexpr auto path = "/org/freedesktop/portal/desktop";
constexpr auto interface = "org.freedesktop.portal.Settings";
constexpr auto appearance = "org.freedesktop.appearance";
constexpr auto colorScheme = "color-scheme";

enum Scheme : unsigned { NoPreference, PrefersDark, PrefersLight };

/// The answer to Read has one variant inside another.
unsigned schemeIn(const QVariant& value) {
    return value.canConvert<QDBusVariant>() ? schemeIn(value.value<QDBusVariant>().variant()) : value.toUInt();
}

}  // namespace

void DesktopAppearance::listen() {
    // Qt finds the slot by the names of its types.
    qRegisterMetaType<QDBusVariant>();
    QDBusConnection bus = QDBusConnection::sessionBus();
    bus.connect(service, path, interface, "SettingChanged", this, SLOT(follow(QString, QString, QDBusVariant)));
    QDBusMessage question = QDBusMessage::createMethodCall(service, path, interface, "Read");
    question << QString(appearance) << QString(colorScheme);
    connect(new QDBusPendingCallWatcher(bus.asyncCall(question), this), &QDBusPendingCallWatcher::finished, this,
            [](const QDBusPendingCallWatcher* call) {
                const unsigned scheme = schemeIn(call->reply().arguments().value(0));
                if (scheme == PrefersDark || scheme == PrefersLight) {
                    setDesktopIsDark(scheme == PrefersDark);
                }
            });
}

void DesktopAppearance::follow(const QString& group, const QString& key, const QDBusVariant& value) {
    // GNOME's switch goes from dark to no preference.
    if (group == appearance && key == colorScheme) {
        setDesktopIsDark(schemeIn(value.variant()) == PrefersDark);
    }
}

}  // namespace tensorscope::ui
