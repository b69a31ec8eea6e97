#pragma once

#include "ui/shell/model_page.h"
#include "ui/widgets/banner.h"

#include <deque>

namespace tensorscope::ui {

/// Opening, saving and exporting. Each happens on a worker, and says in the banner how it went.
class FileCommands {
public:
    /// `opened` gets each model that opens, with the absolute path that it was asked for by.
    FileCommands(Workers& workers, QWidget& window, Banner& banner, std::function<void(Scene, const QString&)> opened);

    /// Several are opened one after the other.
    void open(const std::string& path);

    bool isWriting() const { return writing_.isRunning(); }
    void saveAs(ModelPage& page);
    void exportTensor(ModelPage& page);
    void exportWeights(ModelPage& page);
    void exportOutputs(ModelPage& page);

private:
    /// Gives notices of what it changed or left out.
    using Writer = std::function<std::vector<std::string>(const std::string& path, Progress& progress)>;

    void openNext();
    void exportTensors(const QString& title, const QString& name, std::vector<StoredTensor> tensors, bool areSeveral);
    void askAndWrite(const QString& title, const QString& name, const std::vector<SaveType>& types,
                     const Writer& writer);

    QWidget& window_;
    Banner& banner_;
    std::function<void(Scene, const QString&)> opened_;
    std::deque<std::string> waiting_;
    /// Of the files that were asked for together.
    QStringList failures_;
    Task opening_;
    Task writing_;
};

}  // namespace tensorscope::ui
