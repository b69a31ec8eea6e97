#include "ui/models/labels.h"

#include "core/base/error.h"
#include "core/base/input_file.h"
#include "core/base/text.h"
#include "core/formats/tensors/number_text.h"
#include "core/tensor/value_text.h"
#include "ui/style/wording.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

#include <map>

namespace tensorscope::ui {
namespace {

using NumberedLabels = std::map<qsizetype, QString>;

/// Nothing unless the numbers look like those of classes: "20 km/h" is a label.
std::optional<QStringList> placed(const NumberedLabels& numbered) {
    if (numbered.empty() || numbered.begin()->first > 1 || numbered.begin()->first < 0 ||
        numbered.rbegin()->first >= 2 * std::ssize(numbered)) {
        return std::nullopt;
    }
    QStringList labels(numbered.rbegin()->first + 1);
    for (const auto& [number, label] : numbered) {
        labels[number] = label;
    }
    return labels;
}

/// ["cat"], {"0": "cat"}, {"0": ["n02123045", "cat"]} or {"cat": 0}.
std::optional<QStringList> jsonLabels(const std::string& text) {
    const QJsonDocument json = QJsonDocument::fromJson(QByteArray::fromStdString(text));
    if (json.isArray()) {
        return json.toVariant().toStringList();
    }
    NumberedLabels numbered;
    const QJsonObject object = json.object();
    for (auto entry = object.begin(); entry != object.end(); ++entry) {
        if (entry->isDouble()) {
            numbered[entry->toInt()] = entry.key();
        } else {
            const QStringList names = entry->toVariant().toStringList();
            numbered[entry.key().toInt()] = names.value(names.size() - 1);
        }
    }
    return placed(numbered);
}

/// "0 cat", "0: 'cat'," or "0,cat", perhaps under a heading.
std::optional<QStringList> numberedLabels(const QStringList& lines) {
    const QRegularExpression pattern(R"(^\{?(\d{1,9})(?:\s*[:,;]|\.?\s)\s*(?:/\S+?,)?(['"]?)(.+?)\2[,}]?$)");
    NumberedLabels numbered;
    for (qsizetype row = 0; row < lines.size(); ++row) {
        const QRegularExpressionMatch match = pattern.match(lines[row]);
        const bool isOther = row == 0 || lines[row].isEmpty() || lines[row] == "}";
        if (match.hasMatch() ? !numbered.emplace(match.captured(1).toInt(), match.captured(3)).second : !isOther) {
            return std::nullopt;
        }
    }
    return placed(numbered);
}

bool namesNothing(const QString& label) {
    const QRegularExpression pattern(
        R"(^[\W_]*(background|dummy|bg|none|unlabeled)?[\W_]*$)",
        QRegularExpression::CaseInsensitiveOption | QRegularExpression::UseUnicodePropertiesOption);
    return label.contains(pattern);
}

}  // namespace

QStringList readLabels(const std::string& path) {
    constexpr Index mostBytes = Index{1} << 26;
    const InputFile file(path);
    require(file.size() <= mostBytes, "{} is too large for labels: the limit is {}", path, byteCountText(mostBytes));
    const std::string text = readText(file, file.size());
    require(text.find('\0') == std::string::npos, "{} is no text file", path);
    if (std::optional<QStringList> labels = jsonLabels(text)) {
        return *std::move(labels);
    }
    QStringList lines = QString::fromStdString(text).replace("\r\n", "\n").replace('\r', '\n').split('\n');
    for (QString& line : lines) {
        line = line.trimmed();
    }
    while (!lines.isEmpty() && lines.back().isEmpty()) {
        lines.pop_back();
    }
    require(!lines.isEmpty(), "{} holds no labels", path);
    return numberedLabels(lines).value_or(lines);
}

FittedLabels fitLabels(const QStringList& labels, Index classes) {
    if (labels.isEmpty() || labels.size() == classes) {
        return {labels};
    }
    if (labels.size() == classes + 1 && namesNothing(labels.front())) {
        return {labels.mid(1),
                labels.front().isEmpty() ? "" : "The first label is left out, as there is no background class"};
    }
    if (labels.size() == classes - 1 && !namesNothing(labels.front())) {
        return {QStringList("background") + labels, "With one label too few, class 0 is taken for the background"};
    }
    if (labels.size() - labels.count(QString()) == classes) {
        QStringList filled = labels;
        filled.removeAll(QString());
        return {filled};
    }
    return {{}, "The " + countText(labels.size(), "label") + " do not fit an axis of " + countText(classes)};
}

}  // namespace tensorscope::ui
