#pragma once

#include "core/formats/example_input.h"
#include "core/formats/media_input.h"
#include "ui/state/tasks.h"

#include <QComboBox>
#include <QLabel>

#include <functional>

namespace tensorscope::ui {

/// How a picture or a sound is made to fit an input. It hides for any other file.
class FileForm : public QWidget {
public:
    FileForm(Workers& workers, const QString& inputName, const std::function<void(const MediaOptions&)>& chosen);

    /// The path may be empty.
    void setFile(const std::string& path, const Endpoint& input, const MediaOptions& options);

private:
    struct Preview;

    void present(const Preview& preview);

    MediaOptions options_;
    /// What the summary is of: a path, the input's shape and the chosen sample rate.
    std::tuple<std::string, Shape, std::optional<int>> previewed_;
    QLabel* thumbnail_;
    QLabel* summary_;
    QComboBox* scale_;
    QComboBox* order_;
    QComboBox* rate_;
    Task previewing_;
};

/// A field for each feature. `edited` gets a feature's name and its new text.
QWidget* makeFeatureForm(const ExampleForm& form, const FeatureTexts& texts,
                         const std::function<void(const std::string&, const QString&)>& edited);

}  // namespace tensorscope::ui
