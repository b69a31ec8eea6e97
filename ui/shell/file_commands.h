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
    /// Asks first if the files have changed on disk, or an attached checkpoint would replace the model's own.
    void save(ModelPage& page, const std::function<void()>& saved = {});
    void saveAs(ModelPage& page);
    /// Calls `close` once the page has no unsaved edits, or the user discards them.
    void confirmClosing(ModelPage& page, const std::function<void()>& close);
    void extractGraph(ModelPage& page, bool freezes);
    void newVariableDef();
    void exportTensor(ModelPage& page);
    void exportWeights(ModelPage& page);
    void exportOutputs(ModelPage& page);

private:
    /// Gives notices of what it changed or left out.
    using Writer = std::function<std::vector<std::string>(const std::string& path, Progress& progress)>;

    using Saver = void (*)(const Model&, const std::string& path, Progress&);

    void openNext();
    /// Calls `overwrite`, but asks first if `findLoss`, which runs on a worker, gives a text.
    void askBeforeReplacing(ModelPage& page, const std::function<QString()>& findLoss,
                            const std::function<void()>& overwrite);
    void saveTo(ModelPage& page, const std::string& path, Saver saver, const std::function<void()>& saved);
    void write(const std::string& path, const Writer& writer, const std::function<void()>& written = {});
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
