#include "ui/shell/preferences.h"

#include <array>

namespace tensorscope::ui {

void Preferences::addRecentPath(const QString& path) {
    constexpr int most = 8;
    QStringList paths = recentPaths();
    paths.removeAll(path);
    paths.prepend(path);
    settings_.setValue("recent", paths.mid(0, most));
}

QString Preferences::keyOf(Pane pane, const char* property) {
    constexpr std::array names{"outline", "properties", "panels"};
    return QString("panes/%1/%2").arg(names.at(static_cast<std::size_t>(pane)), property);
}

}  // namespace tensorscope::ui
