// Times what a user does in the real window: window_bench [PATTERN [MODEL...]]
// It makes its own files, each at a usual size and at ten times that. PATTERN chooses among them by name, and each
// MODEL is treated as they are. It exits with 1 if an action misses a target.

#include "core/base/heap.h"
#include "core/formats/save.h"
#include "tests/ui/support/user.h"
#include "ui/widgets/graph_canvas.h"
#include "ui/widgets/value_grid.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QRegularExpression>
#include <QScrollBar>

#include <random>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

constexpr double longestStall = 50;
constexpr double longestFrame = 16;

double millisecondsOf(const QElapsedTimer& timer) {
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

/// Measures the event loop while an action and the work that it starts go on.
class Stopwatch : public QApplication {
public:
    Stopwatch(int& count, char** arguments) : QApplication(count, arguments) {
        connect(&heartbeat_, &QTimer::timeout, this, &Stopwatch::beat);
        heartbeat_.setTimerType(Qt::PreciseTimer);
        heartbeat_.start(1);
    }

    bool hasMissed() const { return hasMissed_; }

    /// The frames of a motion are held to the target. Other actions draw a whole new view once, within their stall.
    void time(const char* name, const std::function<void()>& act, bool isMotion = false) {
        frames_.clear();
        stall_ = 0;
        QElapsedTimer total;
        total.start();
        sinceBeat_.start();
        act();
        beat();
        std::ranges::sort(frames_);
        const double median = frames_.empty() ? 0 : frames_[frames_.size() / 2];
        const double worst = frames_.empty() ? 0 : frames_.back();
        const bool misses = stall_ > longestStall || (isMotion && worst > longestFrame);
        hasMissed_ = hasMissed_ || misses;
        fmt::print("  {:<24}{:8.0f}{:8.1f}{:8}{:8.1f}{:8.1f}{}\n", name, millisecondsOf(total), stall_, frames_.size(),
                   median, worst, misses ? "  missed" : "");
    }

    bool notify(QObject* receiver, QEvent* event) override {
        const bool isFrame = event->type() == QEvent::UpdateRequest;
        QElapsedTimer timer;
        timer.start();
        const bool isHandled = QApplication::notify(receiver, event);
        if (isFrame) {
            frames_.push_back(millisecondsOf(timer));
        }
        return isHandled;
    }

private:
    void beat() {
        stall_ = sinceBeat_.isValid() ? std::max(stall_, millisecondsOf(sinceBeat_)) : 0;
        sinceBeat_.start();
    }

    QTimer heartbeat_;
    QElapsedTimer sinceBeat_;
    double stall_ = 0;
    std::vector<double> frames_;
    bool hasMissed_ = false;
};

/// Residual blocks of four nodes, flat or in scopes of scopes.
QString writeGraph(const User& user, int nodes, bool isScoped) {
    const QString type = "attr { key: 'T' value { type: DT_FLOAT } } }\n";
    QString text =
        "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } attr { key: 'shape' value { "
        "shape { dim { size: -1 } dim { size: 16 } } } } }\n";
    const QString block =
        "node { name: '%1w' op: 'Const' attr { key: 'dtype' value { type: DT_FLOAT } } attr { key: 'value' value { "
        "tensor { dtype: DT_FLOAT tensor_shape { dim { size: 16 } } float_val: 0.001 } } } }\n"
        "node { name: '%1mul' op: 'Mul' input: ['%2', '%1w'] " +
        type + "node { name: '%1tanh' op: 'Tanh' input: '%1mul' " + type +
        "node { name: '%1add' op: 'AddV2' input: ['%2', '%1tanh'] " + type;
    QString last = "x";
    for (int index = 0; index < nodes / 4; ++index) {
        const QString prefix =
            isScoped ? QString("stage%1/block%2/").arg(index / 100).arg(index) : QString("block%1_").arg(index);
        text += block.arg(prefix, std::exchange(last, prefix + "add"));
    }
    return user.write("graph.pbtxt", text.toUtf8());
}

QString writeCheckpoint(const User& user, int count, const Shape& shape) {
    Tensor values(DType::Float32, shape);
    std::minstd_rand random;
    const std::span<float> all = values.mutableValues<float>();
    const std::span<float> first = all.first(std::min<std::size_t>(all.size(), 100'003));
    std::ranges::generate(first, [&] { return std::normal_distribution<float>()(random); });
    for (std::size_t start = first.size(); start < all.size(); start += first.size()) {
        std::copy_n(first.data(), std::min(first.size(), all.size() - start), all.data() + start);
    }
    std::vector<StoredTensor> tensors;
    for (int index = 0; index < count; ++index) {
        tensors.push_back({fmt::format("layer{}/weight{}", index / 4, index % 4), sourceOf(values)});
    }
    Model model;
    model.format = Format::Checkpoint;
    model.stored = std::make_shared<TensorStore>("", std::move(tensors));
    Progress progress;
    saveModel(model, user.pathOf("model.ckpt").toStdString(), progress);
    return user.pathOf("model.ckpt.index");
}

/// All that a user does to one file, as far as the file has a use for it.
class Tour {
public:
    Tour(Stopwatch& stopwatch, User& user) : stopwatch_(stopwatch), user_(user) {}

    void take(const QString& path) {
        stopwatch_.time("open", [&] {
            user_.window().open(path.toStdString());
            user_.window().finishWork();
        });
        if (user_.window().currentPage() == nullptr) {
            throw std::runtime_error(user_.message().toStdString());
        }
        const ModelPage& page = *user_.window().currentPage();
        if (page.hasView(ModelPage::View::Graph)) {
            moveAboutTheGraph();
            press("overview", "Ctrl+1");
            useTable("Ctrl+3", "ops");
            press("run", "F5");
            press("list activations", "F7");
            press("profile", "F8");
        }
        search();
        useTable("Ctrl+4", "variables");
        scrollValues();
        press("compare", "Ctrl+6");
        press("watch", "Alt+2");
        press("problems", "Alt+3");
        press("export: the dialog", "Ctrl+Shift+E");
        stopwatch_.time("export", [&] { user_.answerDialog(user_.pathOf("all.safetensors")); });
        for (const Appearance appearance : {Appearance::Dark, Appearance::Light}) {
            stopwatch_.time("change the theme", [&] {
                applyTheme(appearance);
                user_.window().finishWork();
            });
        }
        press("reload", "Ctrl+R");
        press("close", "Ctrl+W");
    }

private:
    void press(const char* name, const char* keys) {
        stopwatch_.time(name, [&] { user_.press(QKeySequence(keys)); });
    }

    void repeat(const char* name, const std::function<void(int)>& step) {
        constexpr int steps = 20;
        const auto act = [&] {
            for (int index = 0; index < steps; ++index) {
                step(index);
                user_.window().finishWork();
            }
        };
        stopwatch_.time(name, act, true);
    }

    void moveAboutTheGraph() {
        GraphCanvas& canvas = user_.find<GraphCanvas>("Graph drawing");
        const auto drag = [&](int) {
            QTest::mousePress(&canvas, Qt::MiddleButton, {}, {20, 200});
            QTest::mouseMove(&canvas, {20, 100});
            QTest::mouseRelease(&canvas, Qt::MiddleButton, {}, {20, 100});
        };
        canvas.setFocus();
        repeat("pan", drag);
        press("open all groups", "O");
        repeat("pan", drag);
        repeat("zoom out", [&](int) { canvas.zoomBy(0.8); });
        repeat("pan from afar", drag);
    }

    void search() {
        QLineEdit& box = user_.find<QLineEdit>("Search the model");
        for (const char* text : {"1", "op:add|conv shape:16", "nothing.*at.all"}) {
            stopwatch_.time(("search " + QByteArray(text).left(16)).data(),
                            [&] { user_.type(box.accessibleName(), text); });
        }
        stopwatch_.time("search cleared", [&] { user_.type(box.accessibleName(), ""); });
    }

    void useTable(const char* keys, const QByteArray& plural) {
        press(plural, keys);
        DataTable& table = user_.find<DataTable>("Table of " + plural);
        stopwatch_.time("  sort", [&] { user_.clickHeader(table.accessibleName(), "Name"); });
        repeat("  scroll", [&](int) { table.verticalScrollBar()->triggerAction(QScrollBar::SliderPageStepAdd); });
        stopwatch_.time("  filter", [&] { user_.type("Filter " + plural, "float"); });
        table.setFocus();
        stopwatch_.time("  select the last", [&] {
            table.selectRow(table.rows().rowCount() - 1);
            user_.window().finishWork();
        });
        repeat("  select", [&](int) { QTest::keyClick(&table, Qt::Key_Up); });
        press("  select all", "Ctrl+A");
        press("  copy", "Ctrl+C");
    }

    void scrollValues() {
        press("values", "Ctrl+5");
        stopwatch_.time("  as a table", [&] { user_.showTab("Table"); });
        ValueGrid& grid = user_.find<ValueGrid>("Values");
        repeat("  scroll", [&](int) { QTest::keyClick(&grid, Qt::Key_PageDown); });
        QScrollBar& bar = *grid.verticalScrollBar();
        repeat("  drag the scroll bar", [&](int step) { bar.setValue(bar.maximum() / 20 * step); });
    }

    Stopwatch& stopwatch_;
    User& user_;
};

}  // namespace

int main(int count, char** arguments) try {
    tuneHeap();
    avoidHeapPauses();
    Stopwatch stopwatch(count, arguments);
    const QStringList words = QApplication::arguments();
    std::vector<std::pair<QString, std::function<QString(const User&)>>> files{
        {"flat_10k", [](const User& user) { return writeGraph(user, 10'000, false); }},
        {"flat_100k", [](const User& user) { return writeGraph(user, 100'000, false); }},
        {"scoped_10k", [](const User& user) { return writeGraph(user, 10'000, true); }},
        {"scoped_100k", [](const User& user) { return writeGraph(user, 100'000, true); }},
        {"tensors_1k", [](const User& user) { return writeCheckpoint(user, 1000, {32, 32}); }},
        {"tensors_10k", [](const User& user) { return writeCheckpoint(user, 10'000, {32, 32}); }},
        {"values_10m", [](const User& user) { return writeCheckpoint(user, 1, {1000, 10'000}); }},
        {"values_100m", [](const User& user) { return writeCheckpoint(user, 1, {10'000, 10'000}); }},
    };
    std::erase_if(files, [&](const auto& file) { return !file.first.contains(QRegularExpression(words.value(1))); });
    for (const QString& path : words.mid(2)) {
        files.emplace_back(path, [path](const User&) { return path; });
    }
    for (const auto& [name, write] : files) {
        User user;
        user.preferences().setOpensOnGraph(true);
        const QString path = write(user);
        user.window().finishWork();
        fmt::print("{}\n  {:<24}{:>8}{:>8}{:>8}{:>8}{:>8}\n", name.toStdString(), "in ms", "total", "stall", "frames",
                   "median", "worst");
        Tour(stopwatch, user).take(path);
    }
    return stopwatch.hasMissed() ? 1 : 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 2;
}
