#include "ui/style/wording.h"

#include "core/base/text.h"

#include <QLocale>
#include <QRegularExpression>
#include <QStringList>

#include <cmath>

namespace tensorscope::ui {

QString shown(std::string_view bytes) {
    const QString text = QString::fromStdString(printable(bytes.substr(0, mostShownBytes)));
    return bytes.size() > mostShownBytes ? text + "…" : text;
}

QString shown(DType dtype) {
    return dtype == DType::Invalid ? "?" : QString::fromStdString(nameOf(dtype));
}

QString shown(const Shape& shape) {
    return QString::fromStdString(shape.text());
}

QString shown(DType dtype, const Shape& shape) {
    return shown(dtype) + ' ' + shown(shape);
}

QString sentence(std::string_view message) {
    QStringList lines;
    for (const std::string_view line : split(message.substr(0, mostShownBytes + 1), '\n')) {
        lines << shown(line);
    }
    QString text = lines.join('\n').replace("(--init)", "(Run > Initialize Variables)");
    // A message that starts with a name or a path keeps its spelling.
    const QString firstWord = text.section(' ', 0, 0);
    if (!text.isEmpty() && std::ranges::all_of(firstWord, [](QChar letter) { return letter.isLetter(); })) {
        text[0] = text[0].toUpper();
    }
    return text;
}

QString fileNameOf(std::string_view path) {
    return shown(path.substr(path.rfind('/') + 1));
}

QString modelTitle(std::string_view path) {
    std::vector<std::string_view> parts = split(path, '/');
    while (parts.size() > 1 && (parts.back().empty() || parts.back().starts_with("saved_model.pb"))) {
        parts.pop_back();
    }
    // A name that every model might have is shown with its folder's.
    const QString name = shown(parts.back());
    const bool isCommon = QRegularExpression(R"(^((saved_?)?model|export|variables|\d+)$)").match(name).hasMatch();
    return isCommon && parts.size() > 1 ? shown(parts.end()[-2]) + '/' + name : name;
}

QString plainToolTip(const QString& text) {
    const QString wrapping = text.size() > 120 ? "pre-wrap" : "pre";
    return text.isEmpty() ? text : "<p style='white-space:" + wrapping + "'>" + text.toHtmlEscaped() + "</p>";
}

QString withoutMnemonics(QString text) {
    return text.replace('&', "&&");
}

QString countText(Index count) {
    return QLocale(QLocale::English).toString(static_cast<qlonglong>(count));
}

QString countText(Index count, const QString& noun) {
    return countText(count) + ' ' + noun + (count == 1 ? "" : "s");
}

QString roughCountText(double count) {
    for (const char* unit : {"", " K", " M", " G", " T"}) {
        if (count < 999.5) {
            return QString::number(count, 'g', 3) + unit;
        }
        count /= 1000;
    }
    return QString::number(count, 'g', 3) + " P";
}

QString numberText(double number) {
    const bool isWhole = std::abs(number) < 1e7 && number == std::trunc(number);
    return QString::number(number, 'g', isWhole ? 7 : 4);
}

QString percentText(double share) {
    return share > 0 && share < 0.001   ? "<0.1%"
           : share > 0.999 && share < 1 ? ">99.9%"
                                        : QString::number(100 * share, 'g', 3) + '%';
}

QString durationText(double seconds) {
    if (seconds > 0 && seconds < 0.09995e-3) {
        return QString::number(seconds * 1e6, 'f', seconds < 1e-5 ? 1 : 0) + " µs";
    }
    return seconds < 0.9995 ? QString::number(seconds * 1000, 'g', 3) + " ms" : QString::number(seconds, 'f', 1) + " s";
}

}  // namespace tensorscope::ui
