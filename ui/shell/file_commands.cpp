#include "ui/shell/file_commands.h"

#include "core/formats/tensors/tensor_files.h"
#include "ui/style/wording.h"

#include <QFileInfo>

#include <algorithm>

namespace tensorscope::ui {
namespace {

constexpr qsizetype mostLines = 5;

QString firstLines(const QStringList& lines) {
    const QString text = lines.mid(0, mostLines).join('\n');
    return lines.size() > mostLines ? text + "\n… and " + countText(lines.size() - mostLines) + " more" : text;
}

}  // namespace

FileCommands::FileCommands(Workers& workers, QWidget& window, Banner& banner,
                           std::function<void(Scene, const QString&)> opened)
    : window_(window),
      banner_(banner),
      opened_(std::move(opened)),
      opening_(workers, "Opening"),
      writing_(workers, "Writing") {}

void FileCommands::open(const std::string& path) {
    waiting_.push_back(path);
    if (!opening_.isRunning()) {
        failures_.clear();
        banner_.hide();
        openNext();
    }
}

void FileCommands::openNext() {
    if (waiting_.empty()) {
        return;
    }
    const std::string path = waiting_.front();
    waiting_.pop_front();
    opening_.start([path](Progress& progress) { return Scene::open(path, progress); },
                   [this, path](Result<Scene>& scene) {
                       if (scene) {
                           opened_(std::move(*scene), QFileInfo(QString::fromStdString(path)).absoluteFilePath());
                       } else if (scene.error().cancelled) {
                           waiting_.clear();
                       } else {
                           failures_ << sentence(scene.error().message);
                           banner_.say(Tone::Danger, firstLines(failures_));
                       }
                       openNext();
                   });
}

void FileCommands::exportTensor(ModelPage& page) {
    const Reading& reading = page.probe().reading();
    exportTensors("Export Tensor", shown(reading.name), {{reading.name, reading.source}}, false);
}

void FileCommands::exportWeights(ModelPage& page) {
    const Contents& contents = page.document().contents();
    std::vector<StoredTensor> tensors;
    for (const Weight& weight : contents.weights) {
        if (TensorSourcePointer value = page.runner().state()->valueOf(weight)) {
            tensors.push_back({weight.name, std::move(value)});
        }
    }
    if (tensors.empty()) {
        return banner_.say(Tone::Danger,
                           "No variable has a value yet. Initialize the variables, or attach a checkpoint.");
    }
    exportTensors("Export All Weights", modelTitle(contents.model->path).section('.', 0, 0) + "_weights",
                  std::move(tensors), true);
}

void FileCommands::exportOutputs(ModelPage& page) {
    std::vector<StoredTensor> tensors;
    for (const RunOutput& output : page.runner().state()->outputs) {
        if (output.value) {
            tensors.push_back({output.endpoint.name, sourceOf(output.value)});
        }
    }
    exportTensors("Export Outputs", "outputs", std::move(tensors), true);
}

void FileCommands::exportTensors(const QString& title, const QString& name, std::vector<StoredTensor> tensors,
                                 bool areSeveral) {
    std::vector<SaveType> types;
    for (const TensorFileType& type : tensorFileTypes()) {
        if (type.holdsSeveral || !areSeveral) {
            types.push_back({std::string(type.extension), std::string(type.description)});
        }
    }
    if (!areSeveral) {
        std::ranges::stable_partition(types, [](const SaveType& type) { return type.extension == ".npy"; });
    }
    askAndWrite(title, name, types,
                [all = std::make_shared<const std::vector<StoredTensor>>(std::move(tensors))](const std::string& path,
                                                                                              Progress& progress) {
                    return writeTensors(path, *all, OnLoss::Notify, progress);
                });
}

void FileCommands::askAndWrite(const QString& title, const QString& name, const std::vector<SaveType>& types,
                               const Writer& writer) {
    askWhereToSave(&window_, title, name, types, [this, writer](const std::string& path) { write(path, writer); });
}

void FileCommands::write(const std::string& path, const Writer& writer, const std::function<void()>& written) {
    banner_.hide();
    writing_.start([writer, path](Progress& progress) { return writer(path, progress); },
                   [this, path, written](const Result<std::vector<std::string>>& notices) {
                       if (!notices) {
                           const Failure& failure = notices.error();
                           return banner_.say(
                               failure.cancelled ? Tone::Accent : Tone::Danger,
                               failure.cancelled ? "Cancelled. Nothing was written." : sentence(failure.message));
                       }
                       QStringList lines{"Wrote " + shown(path)};
                       for (const std::string& notice : *notices) {
                           lines << sentence(notice);
                       }
                       banner_.say(notices->empty() ? Tone::Good : Tone::Warning, firstLines(lines));
                       if (written) {
                           written();
                       }
                   });
}

}  // namespace tensorscope::ui
