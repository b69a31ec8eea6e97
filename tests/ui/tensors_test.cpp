#include "core/base/error.h"
#include "core/formats/tensors/tensor_files.h"
#include "core/ops/audio/wav.h"
#include "core/ops/image/codecs.h"
#include "tests/ui/support/user.h"
#include "ui/widgets/mosaic_canvas.h"
#include "ui/widgets/range_bar.h"
#include "ui/widgets/value_grid.h"

#include <QClipboard>
#include <QDropEvent>
#include <QMimeData>
#include <QTabBar>

#include <cmath>
#include <numeric>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

constexpr auto canvasName = "Picture of the values";

constexpr auto twoInputs = R"(
    node { name: "image" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
           attr { key: "shape" value { shape { dim { size: 1 } dim { size: 1 } dim { size: 3 } } } } }
    node { name: "negated" op: "Neg" input: "image" attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "record" op: "Placeholder" attr { key: "dtype" value { type: DT_STRING } } }
    node { name: "none" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
           attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 0 } } } } } }
    node { name: "parse" op: "ParseSingleExample" input: ["record", "none"]
           attr { key: "num_sparse" value { i: 0 } } attr { key: "sparse_keys" value { list {} } }
           attr { key: "sparse_types" value { list {} } } attr { key: "dense_keys" value { list { s: "age" } } }
           attr { key: "Tdense" value { list { type: DT_FLOAT } } }
           attr { key: "dense_shapes" value { list { shape {} } } } }
    node { name: "squared" op: "Square" input: "parse" attr { key: "T" value { type: DT_FLOAT } } })";

Tensor ramp(const Shape& shape) {
    Tensor tensor(DType::Float32, shape);
    std::iota(tensor.mutableData<float>(), tensor.mutableData<float>() + tensor.count(), 0.0F);
    return tensor;
}

/// Two slices, of which only the first can be read.
struct HalfReadable final : TensorSource {
    HalfReadable() : TensorSource(DType::Float32, {2, 3, 3}) {}
    Tensor read() const override { fail("the file was cut"); }
    Tensor readRange(Index offset, Index count) const override { return offset < 9 ? ramp({count}) : read(); }
};

/// Shows the first one's values.
void openTensors(User& user, const std::vector<NamedTensor>& tensors) {
    Progress progress;
    writeTensors(user.pathOf("t.npz").toStdString(), tensors, OnLoss::Refuse, progress);
    user.open(user.pathOf("t.npz"));
    user.clickRow("Outline", QString::fromStdString(tensors[0].name));
}

QString displayOf(const User& user) {
    const QTabBar& tabs = user.find<QTabBar>("Display");
    return tabs.tabText(tabs.currentIndex());
}

/// Unlike User::showTab(), it leaves the work that follows waiting to start.
void switchTab(const User& user, const QString& bar, const QString& title) {
    QTabBar& tabs = user.find<QTabBar>(bar);
    for (int index = 0; index < tabs.count(); ++index) {
        if (tabs.tabText(index) == title) {
            tabs.setCurrentIndex(index);
        }
    }
}

/// That of the button at the top right, which shows only for slow work.
QAction* cancelAction(User& user) {
    const QList<QAction*> actions = user.window().findChildren<QAction*>(Qt::FindDirectChildrenOnly);
    return actions.at(std::ranges::find(actions, QString("Cancel"), &QAction::text) - actions.begin());
}

QPoint placeOf(const User& user, const Indices& index) {
    return user.find<MosaicCanvas>(canvasName).rectOf(index).center().toPoint();
}

QRgb colourAt(const User& user, const Indices& index) {
    return user.find<MosaicCanvas>(canvasName).grab().toImage().pixel(placeOf(user, index));
}

void movePointer(User& user, QWidget& widget, QPointF position, Qt::MouseButtons buttons = {}) {
    QMouseEvent event(QEvent::MouseMove, position, widget.mapToGlobal(position), Qt::NoButton, buttons, {});
    QApplication::sendEvent(&widget, &event);
    user.window().finishWork();
}

void turnWheel(User& user, QWidget& widget, QPointF position, int steps) {
    QWheelEvent wheel(position, position, {}, {0, 120 * steps}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&widget, &wheel);
    user.window().finishWork();
}

void drop(User& user, const QString& input, const std::string& contents) {
    QMimeData file;
    file.setUrls({QUrl::fromLocalFile(user.write("dropped", QByteArray::fromStdString(contents)))});
    QWidget& row = user.find<QWidget>("Source of " + input);
    QDragEnterEvent enter(row.geometry().center(), Qt::CopyAction, &file, Qt::LeftButton, {});
    QDropEvent release(row.geometry().center(), Qt::CopyAction, &file, Qt::LeftButton, {});
    QApplication::sendEvent(row.parentWidget(), &enter);
    QApplication::sendEvent(row.parentWidget(), &release);
    user.window().finishWork();
}

}  // namespace

class TensorsTest : public QObject {
    Q_OBJECT

private slots:
    void theFirstDisplaySuitsTheTensor() {
        const std::vector<NamedTensor> tensors{
            {"Table", ramp({4, 4})},           {"Line", ramp({1, 500})},
            {"Heat map", ramp({30, 40})},      {"Tiles", ramp({3, 3, 8, 16})},
            {"Picture", ramp({1, 20, 20, 3})}, {"Top", Tensor::of<float>({1, 3}, {0.25, 0.5, 0.25})},
        };
        User user;
        openTensors(user, tensors);
        for (const NamedTensor& each : tensors) {
            user.clickRow("Outline", QString::fromStdString(each.name));
            QCOMPARE(displayOf(user), QString::fromStdString(each.name));
        }
    }

    void eachTileShowsItsOwnCells_data() {
        QTest::addColumn<Indices>("sizes");
        QTest::addColumn<Indices>("index");
        QTest::newRow("feature maps wrap") << Indices{1, 6, 6, 7} << Indices{0, 4, 1, 6};
        QTest::newRow("channels first") << Indices{1, 7, 6, 6} << Indices{0, 5, 4, 1};
        QTest::newRow("filters are stacked") << Indices{3, 3, 4, 5} << Indices{2, 1, 3, 2};
    }
    void eachTileShowsItsOwnCells() {
        QFETCH(Indices, sizes);
        QFETCH(Indices, index);
        Tensor values = ramp(Shape(sizes));
        values.mutableData<float>()[positionOfIndex(values.shape(), index)] = NAN;
        values.mutableData<float>()[1] = -INFINITY;
        User user;
        openTensors(user, {{"t", values}});
        QCOMPARE(colourAt(user, index), ColourScale::nan);
        QCOMPARE(colourAt(user, {0, 0, 0, 1}), ColourScale::negativeInfinity);
        movePointer(user, user.find<QWidget>(canvasName), placeOf(user, index));
        QCOMPARE(user.label("Current value"), indexText(index) + " = nan");
    }

    void oneNanAmongMillionsIsDrawn() {
        Tensor values = Tensor::zeros(DType::Float32, {1500, 1500});
        values.mutableData<float>()[700 * 1500 + 301] = NAN;
        User user;
        openTensors(user, {{"t", values}});
        const QImage image = user.find<QWidget>(canvasName).grab().toImage();
        QCOMPARE(image.pixel(placeOf(user, {700, 301}) + QPoint(1, 1)), ColourScale::nan);
    }

    void theRangeIsDraggedAndTheValuesStay() {
        User user;
        openTensors(user, {{"t", ramp({10, 10})}});
        QVERIFY(colourAt(user, {6, 0}) != colourAt(user, {9, 9}));
        RangeBar& bar = user.find<RangeBar>("Colour range");
        QTest::mousePress(&bar, Qt::LeftButton, {}, QPointF(5, bar.heightOf(99)).toPoint());
        movePointer(user, bar, {5, bar.heightOf(50)}, Qt::LeftButton);
        QTest::mouseRelease(&bar, Qt::LeftButton);
        QCOMPARE(colourAt(user, {6, 0}), colourAt(user, {9, 9}));

        QWidget& canvas = user.find<QWidget>(canvasName);
        QTest::mouseClick(&canvas, Qt::LeftButton, {}, placeOf(user, {8, 2}));
        QTest::keyClick(&canvas, Qt::Key_Right);
        QTest::keyClick(&canvas, Qt::Key_Return);
        user.window().finishWork();
        QCOMPARE(displayOf(user), "Table");
        QCOMPARE(user.label("Current value"), "[8, 3] = 83");
    }

    void eachTensorRemembersItsPlace() {
        User user;
        openTensors(user, {{"a", ramp({5, 6, 7})}, {"b", Tensor::vector<float>({0.123456F, 1})}});
        user.showTab("Table");
        user.type("Go to index", "5, 0, 0");
        QCOMPARE(user.label("Current value"), "'5' is no index from 0 to 4");
        user.type("Go to index", "[3, -1, 2]");
        user.clickRow("Outline", "b");
        QCOMPARE(user.value(0), "0.1235");
        user.choose("Precision", "2 digits");
        QCOMPARE(user.value(0), "0.12");
        user.clickRow("Outline", "a");
        QCOMPARE(user.label("Current value"), "[3, 5, 2] = 163");
    }

    void plotsAndTheTopTellTheirNumbers() {
        User user;
        openTensors(user, {{"t", ramp({2, 3})}});
        const auto firstPointOf = [&](const QString& display) {
            user.showTab(display);
            QTest::keyClick(&user.find<QWidget>("Plot of the values"), Qt::Key_Right);
            return user.label("Current value");
        };
        QCOMPARE(firstPointOf("Channels"), "[0]: 0 to 3, mean 1.5");
        QCOMPARE(firstPointOf("Histogram"), "1 value from 0 to 0.1042");
        user.showTab("Top");
        user.click("Labels…");
        user.answerDialog(user.write("labels.txt", "cat\r\ndog\r\n<b>eel\r\n"));
        QCOMPARE(user.column("Largest values", "Label").mid(0, 2), (QStringList{"<b>eel", "dog"}));
        user.click("By row");
        QCOMPARE(user.column("Largest values", "Value"), (QStringList{"2", "1", "0"}));
    }

    void cancelStopsAPlotAndARanking() {
        User user;
        openTensors(user, {{"t", ramp({2, 3})}});
        for (const char* display : {"Channels", "Top"}) {
            switchTab(user, "Display", display);
            cancelAction(user)->trigger();
            user.window().finishWork();
            QCOMPARE(user.label("Current value"), "Cancelled");
        }
    }

    void cancelStopsTheStatisticsUntilTheirTabIsShownAgain() {
        User user;
        openTensors(user, {{"t", ramp({2, 3})}});
        switchTab(user, "Views", "Tensors");
        // The rows come first, and then their statistics.
        connect(&user.find<DataTable>("Table of variables").rows(), &QAbstractItemModel::modelReset, cancelAction(user),
                &QAction::trigger, Qt::QueuedConnection);
        user.window().finishWork();
        QCOMPARE(user.cell("Table of variables", "t", "Max"), "…");
        user.showTab("Overview");
        user.showTab("Tensors");
        QCOMPARE(user.cell("Table of variables", "t", "Max"), "5");
    }

    void labelsAreReadAsPeopleSaveThem() {
        User user;
        openTensors(user, {{"t", Tensor::of<float>({1, 3}, {0.5, 0.3, 0.2})}});
        const auto labelsFrom = [&](const QByteArray& file) {
            user.click("Labels…");
            user.answerDialog(user.write("labels.txt", file));
            return user.column("Largest values", "Label").join('|');
        };
        for (const char* file : {"\uFEFFcat\r\nsea eel\r\nox\r\n\r\n", "cat\rsea eel\rox", "0 cat\n1 sea eel\n2 ox\n",
                                 "1\tcat\n2\tsea eel\n3\tox", "{0: 'cat',\n 1: 'sea eel',\n 2: 'ox'}",
                                 "index,mid,name\n0,/m/1,cat\n1,/m/2,\"sea eel\"\n2,/m/3,ox",
                                 "background\ncat\nsea eel\nox", "cat\n\nsea eel\n\nox", R"(["cat", "sea eel", "ox"])",
                                 R"({"0": ["n1", "cat"], "2": ["n3", "ox"], "1": ["n2", "sea eel"]})"}) {
            QCOMPARE(labelsFrom(file), "cat|sea eel|ox");
        }
        QCOMPARE(labelsFrom("20 km/h\n30 km/h\n50 km/h"), "20 km/h|30 km/h|50 km/h");
        QCOMPARE(labelsFrom("cat\nox"), "background|cat|ox");
        QCOMPARE(labelsFrom("a\nb\nc\nd"), "||");
        QCOMPARE(user.label("Current value"), "The 4 labels do not fit an axis of 3");
    }

    void aLineZoomsDownToSingleValues() {
        User user;
        openTensors(user, {{"t", ramp({100'000})}});
        QWidget& plot = user.find<QWidget>("Plot of the values");
        const auto pointed = [&] {
            movePointer(user, plot, plot.rect().center());
            return user.label("Current value");
        };
        const QString overview = pointed();
        const int first = overview.mid(1).section(' ', 0, 0).toInt();
        turnWheel(user, plot, plot.rect().center(), 25);
        const int index = pointed().section(' ', -1).toInt();
        QCOMPARE(pointed(), QString("[%1] = %1").arg(index));
        QVERIFY(index >= first && index <= first + 49);
        plot.setFocus();
        user.press(Qt::SHIFT | Qt::Key_Right);
        QVERIFY(pointed().section(' ', -1).toInt() > index);
        user.press(Qt::Key_0);
        QCOMPARE(pointed(), overview);
    }

    void aHeatMapZoomsAroundThePointer() {
        User user;
        Tensor values = ramp({100, 100});
        values.mutableData<float>()[30 * 100 + 40] = -1;
        openTensors(user, {{"t", values}});
        MosaicCanvas& canvas = user.find<MosaicCanvas>(canvasName);
        const QRectF before = canvas.rectOf({30, 40});
        turnWheel(user, canvas, before.center(), 4);
        QVERIFY(canvas.rectOf({30, 40}).width() > 3 * before.width() &&
                canvas.rectOf({30, 40}).contains(before.center()));
        user.click("Grey");
        user.click("Mark negative");
        QCOMPARE(colourAt(user, {30, 40}), ColourScale::negative);
        QVERIFY(qIsGray(colourAt(user, {30, 41})));
    }

    void cellsAreCopiedAndPastedAsASpreadsheetHasThem() {
        User user;
        openTensors(user, {{"t", ramp({3, 3})}});
        user.type("Go to index", "0, 0");
        user.press(Qt::SHIFT | Qt::Key_Down);
        user.press(Qt::SHIFT | Qt::Key_Right);
        user.press(QKeySequence::Copy);
        QCOMPARE(QApplication::clipboard()->text(), "0\t1\n3\t4");
        user.type("Go to index", "1, 1");
        user.press(QKeySequence::Paste);
        QCOMPARE((QStringList{user.value(1, 0), user.value(1, 1), user.value(2, 1)}), (QStringList{"3", "0", "3"}));
    }

    void aCopiedStringIsNoFormula() {
        const Tensor texts = Tensor::vector<std::string>({"=1+1", "a"});
        QCOMPARE(CopiedCells::read(*sourceOf(texts), TensorSlice({2}), {{0, 0}, {2, 1}}, Progress()).text, "'=1+1\na");
    }

    void aPictureKeepsItsColours() {
        Tensor pixels = Tensor::zeros(DType::Float32, {12, 12, 3});
        for (Index position = 0; position < pixels.count(); ++position) {
            pixels.mutableData<float>()[position] = std::array{200.0F, 100.0F, 50.0F}.at(position % 3);
        }
        User user;
        openTensors(user, {{"t", pixels}});
        const QRgb shown = colourAt(user, {5, 5, 0});
        QVERIFY(std::abs(qRed(shown) - 200) <= 1 && std::abs(qBlue(shown) - 50) <= 1);
    }

    void aPinnedTensorStays() {
        User user;
        openTensors(user, {{"a", ramp({10, 10})}, {"b", ramp({2})}});
        user.click("Pin");
        user.clickRow("Outline", "b");
        QCOMPARE(user.value(1), "1");
        QVERIFY(user.tryFind<QWidget>(canvasName) != nullptr);
        user.click("Unpin");
        QTRY_VERIFY(user.tryFind<QWidget>(canvasName) == nullptr);
    }

    void theGridReportsWhatIsTyped() {
        Workers workers;
        ValueGrid grid(workers, [](const QString&) {});
        grid.setValues(sourceOf(ramp({2, 2})), TensorSlice({2, 2}));
        grid.setEditable(true);
        grid.show();
        QStringList edits;
        connect(&grid, &ValueGrid::edited,
                [&](GridPoint point, const QString& text) { edits << QString::number(point.row) + ':' + text; });
        for (const Qt::Key last : {Qt::Key_Escape, Qt::Key_Return}) {
            QTest::keyClick(&grid, Qt::Key_7);
            QTest::keyClick(grid.findChild<QLineEdit*>(), Qt::Key_5);
            QTest::keyClick(grid.findChild<QLineEdit*>(), last);
            QTest::keyClick(&grid, Qt::Key_Down);
        }
        QCOMPARE(edits, QStringList{"1:75"});
    }

    void aSliceThatCannotBeReadShowsNoOtherValues() {
        Workers workers;
        QString status;
        ValueGrid grid(workers, [&](const QString& text) { status = text; });
        const TensorSourcePointer source = std::make_shared<HalfReadable>();
        TensorSlice slice(source->shape());
        grid.setValues(source, slice);
        QTRY_COMPARE(grid.textAt({0, 1}), "1");
        slice.fixed[0] = 1;
        grid.setValues(source, slice);
        QTRY_COMPARE(status, "The file was cut");
        QCOMPARE(grid.textAt({0, 1}), "");
    }

    void eachVariableGetsAHistogram() {
        User user;
        openTensors(user, {{"a", ramp({48})}, {"b", ramp({1})}});
        user.showTab("Tensors");
        const TableModel& rows = user.find<DataTable>("Table of variables").rows();
        QCOMPARE(rows.index(0, 3).data(CellRole).value<Cell>().bars, Indices(24, 2));
    }

    void onlyATensorOfZerosIsAllZeros() {
        const Tensor dead = Tensor::zeros(DType::Float32, {10'000});
        Tensor sparse = Tensor::zeros(DType::Float32, {10'000});
        sparse.mutableData<float>()[7] = 1;
        User user;
        openTensors(user, {{"dead", dead}, {"sparse", sparse}});
        user.showTab("Tensors");
        QCOMPARE(user.column("Table of variables", "Zeros"), (QStringList{"100%", ">99.9%"}));
    }

    void aDroppedPictureAndAFormFeedARun() {
        User user;
        user.open(user.write("g.pbtxt", twoInputs));
        drop(user, "image", encodePng(Tensor::of<std::uint8_t>({1, 2, 3}, {255, 51, 0, 255, 51, 0})));
        QCOMPARE(user.label("File of image"), "2 × 1 as [1, 1, 3]");
        user.choose("Scaling of image", "0 to 255");
        user.choose("Channel order of image", "BGR");
        user.type("Feature age", "12");
        user.click("Run");
        QCOMPARE(user.cell("Outputs", "negated", "Values"), "-0, -51, -255");
        QCOMPARE(user.cell("Outputs", "squared", "Values"), "144");
    }

    void aDroppedSoundIsResampledAsChosen() {
        User user;
        user.open(
            user.write("g.pbtxt", R"(node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
            node { name: "count" op: "Size" input: "x" attr { key: "T" value { type: DT_FLOAT } } })"));
        drop(user, "x", encodeWav({Tensor::zeros(DType::Float32, {4410, 2}), 44100}));
        QCOMPARE(user.label("File of x"), "0.10 s at 44100 Hz, not resampled, as [4410]");
        user.choose("Sample rate of x", "16,000 Hz");
        user.click("Run");
        QCOMPARE(user.cell("Outputs", "count", "Values"), "1600");
    }
};

QTEST_MAIN(TensorsTest)
#include "tensors_test.moc"
