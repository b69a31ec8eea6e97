#include "ui/shell/preferences.h"

namespace tensorscope::ui {

void Preferences::addRecentPath(const QString& path) {
    constexpr int most = 8;
    QStringList paths = recentPaths();
    paths.removeAll(path);
    paths.prepend(path);
    settings_.setValue("recent", paths.mid(0, most));
}

}  // namespace tensorscope::ui
