#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/user.h"
#include "ui/widgets/graph_canvas.h"

#include <QClipboard>
#include <QMenu>
#include <QSignalSpy>
#include <QTextDocumentFragment>
#include <QToolTip>
#include <QXmlStreamReader>

#include <cmath>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

QByteArray op(const QByteArray& name, const QByteArray& type, const QByteArray& inputs = {},
              const QByteArray& rest = "attr { key: 'T' value { type: DT_FLOAT } }") {
    return "node { name: '" + name + "' op: '" + type + "' input: [" + inputs + "] " + rest + " }\n";
}

QByteArray placeholder(const QByteArray& name, const QByteArray& dimensions) {
    return op(
        name, "Placeholder", {},
        "attr { key: 'dtype' value { type: DT_FLOAT } } attr { key: 'shape' value { shape { " + dimensions + " } } }");
}

QByteArray constant(const QByteArray& name, const QByteArray& controls = {}) {
    return op(name, "Const", controls,
              "attr { key: 'dtype' value { type: DT_FLOAT } } attr { key: 'value' value { tensor { dtype: DT_FLOAT "
              "tensor_shape {} float_val: 2 } } }");
}

/// Thirty ops from "n0" to "n30".
QByteArray chain() {
    QByteArray text;
    for (int link = 0; link < 30; ++link) {
        text += op('n' + QByteArray::number(link + 1), "Neg", "'n" + QByteArray::number(link) + '\'');
    }
    return text;
}

/// A user who has the Graph tab of a model in front of them.
class Viewer : public User {
public:
    explicit Viewer(const QString& model = digits) {
        open(model.startsWith("node {") ? write("graph.pbtxt", model.toUtf8()) : model);
        showTab("Graph");
        canvas().setFocus();
    }

    GraphCanvas& canvas() const { return find<GraphCanvas>("Graph drawing"); }
    const GraphPicture& picture() const { return *canvas().picture(); }
    QString marked() const { return canvas().accessibleDescription(); }
    ModelPage& page() const {
        QWidget* widget = &canvas();
        while (dynamic_cast<ModelPage*>(widget) == nullptr) {
            widget = widget->parentWidget();
        }
        return *dynamic_cast<ModelPage*>(widget);
    }

    /// noPart unless it has a box of its own.
    PartId part(const QString& name) const {
        for (const Box& box : picture().diagram.boxes) {
            if (picture().parts->nameOf(box.part) == name) {
                return box.part;
            }
        }
        return noPart;
    }
    bool isInSight(const QString& name) const { return QRectF(canvas().rect()).contains(canvas().placeOf(part(name))); }

    const Card& card(const QString& name) const { return picture().cards[picture().diagram.boxOfPart[part(name)]]; }

    QString toolTipAt(QPointF position) const {
        QHelpEvent help(QEvent::ToolTip, position.toPoint(), canvas().mapToGlobal(position.toPoint()));
        QApplication::sendEvent(&canvas(), &help);
        return QTextDocumentFragment::fromHtml(QToolTip::text()).toPlainText();
    }

    void turnWheel(QPointF position, int angle, Qt::KeyboardModifiers keys = {}) const {
        QWheelEvent wheel(position, position, {}, {0, angle}, {}, keys, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&canvas(), &wheel);
    }

    void chooseFromMenu(const QString& name, const QString& entry) {
        const QPoint position = canvas().placeOf(part(name)).topLeft().toPoint() + QPoint(40, 12);
        QTest::mouseClick(&canvas(), Qt::RightButton, {}, position);
        QContextMenuEvent request(QContextMenuEvent::Mouse, position, canvas().mapToGlobal(position));
        QApplication::sendEvent(&canvas(), &request);
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        QVERIFY(menu != nullptr);
        const QList<QAction*> actions = menu->actions();
        const auto action = std::ranges::find(actions, entry, &QAction::text);
        QVERIFY(action != actions.end());
        QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*action).center());
        window().finishWork();
    }

    void clickOn(const QString& name, QPoint fromCorner = {40, 12}) {
        canvas().scrollTo(part(name));
        const QPointF position = canvas().placeOf(part(name)).topLeft() + QPointF(fromCorner) * canvas().zoom();
        QTest::mouseClick(&canvas(), Qt::LeftButton, {}, position.toPoint());
        window().finishWork();
    }
};

}  // namespace

class GraphTest : public QObject {
    Q_OBJECT

private slots:
    void itOpensAtTheInputWithWeightsAndShapes() {
        const Viewer user;
        QVERIFY(user.isInSight("serving_default_image") && user.canvas().zoom() >= 0.8);
        const GraphPicture& picture = user.picture();
        const Card& card = user.card("conv1/Conv2D");
        QCOMPARE(card.lines.front().label + ' ' + card.lines.front().value, "kernel 3×3×1×8");
        QVERIFY(std::ranges::count(picture.labels, "?×14×14×8", &WireLabel::text) > 0);
    }

    void clicksAndArrowsMoveTheSharedSelection() {
        Viewer user;
        user.clickOn("conv1/Conv2D", {40, 35});
        const Document& document = user.page().document();
        QVERIFY(document.selected().kind == Item::Kind::Weight);
        user.press(Qt::Key_Down);
        QCOMPARE(user.marked(), "conv1/BiasAdd");
        QVERIFY(document.scene().shown->nodeName(document.selected().index) == "conv1/BiasAdd");
        user.press(Qt::Key_Up);
        user.press(Qt::Key_Up);
        QCOMPARE(user.marked(), "serving_default_image");
    }

    void groupsCloseInPlaceAndASelectionOpensThem() {
        Viewer user;
        const QPointF top = user.canvas().placeOf(user.part("conv1")).topLeft();
        user.clickOn("conv1", {12, 12});
        QCOMPARE(user.part("conv1/Relu"), noPart);
        QVERIFY(std::abs(user.canvas().placeOf(user.part("conv1")).top() - top.y()) < 2);
        user.press(Qt::Key_Return);
        QVERIFY(user.part("conv1/Relu") != noPart);

        user.press(Qt::Key_C);
        user.showTab("Ops");
        user.clickRow(ops, "hidden/MatMul");
        user.showTab("Graph");
        QCOMPARE(user.marked(), "hidden/MatMul");
        QVERIFY(user.isInSight("hidden/MatMul"));
        QCOMPARE(user.part("conv2/Relu"), noPart);
    }

    void aTraceFadesTheRest() {
        Viewer user;
        user.clickOn("conv1/Relu");
        user.press(Qt::Key_U);
        QVERIFY(!user.canvas().look().isFaded(user.part("conv1/Conv2D")));
        QVERIFY(user.canvas().look().isFaded(user.part("conv2/Conv2D")));
        user.press(Qt::Key_D);
        QVERIFY(!user.canvas().look().isFaded(user.part("conv2/Conv2D")));
    }

    void draggingPansAndFitShowsAll() {
        Viewer user;
        const PartId input = user.part("serving_default_image");
        const QRectF before = user.canvas().placeOf(input);
        QTest::mousePress(&user.canvas(), Qt::LeftButton, {}, {30, 200});
        QTest::mouseMove(&user.canvas(), {30, 100});
        QTest::mouseRelease(&user.canvas(), Qt::LeftButton, {}, {30, 100});
        QCOMPARE(user.canvas().placeOf(input), before.translated(0, -100));
        user.press(Qt::Key_F);
        QVERIFY(user.isInSight(""));
    }

    void anOfferedMeasureColoursOpsAndGroups() {
        Viewer user;
        const NodeId relu = (*user.picture().parts)[user.part("conv1/Relu")].node;
        std::vector<double> values(relu + 1, std::nan(""));
        values[relu] = 3;
        user.page().measures().offer({"Heat", values, [](double value) { return QString::number(value); }});
        user.choose("Colour by", "Colour: Heat");
        const Shading& shading = user.canvas().look().shading;
        QCOMPARE(shading.heatOf(user.part("conv1/Relu")), 1);
        QCOMPARE(shading.values[user.part("conv1")], 3);
        QVERIFY(std::isnan(shading.values[user.part("conv2")]));
        user.page().measures().withdraw("Heat");
        QVERIFY(shading.values.empty());
    }

    void machineryShowsWhenAskedFor() {
        Viewer user(initializersSample);
        user.choose("Graph", "Raw graph");
        const int without = (*user.picture().parts)[0].ops;
        user.click("Machinery");
        QVERIFY(without > 0 && without < (*user.picture().parts)[0].ops / 2);
    }

    void arithmeticOnShapesIsALineUntilItIsSelected() {
        Viewer user(placeholder("n0", "dim { size: -1 } dim { size: 4 }") + chain() + op("sizes", "Shape", "'n0'") +
                    op("y", "Reshape", "'n30', 'sizes'"));
        QCOMPARE(user.part("sizes"), noPart);
        QCOMPARE(user.card("y").lines.back().label + ' ' + user.card("y").lines.back().value, "shape [?, 4]");
        user.clickRow("Outline", "sizes");
        user.showTab("Graph");
        QCOMPARE(user.marked(), "sizes");
        QVERIFY(user.button("Machinery").isChecked());
    }

    void aControlEdgeIntoAFoldedConstantLeadsToItsUser() {
        Viewer user(placeholder("x", {}) + op("first", "Neg", "'x'") + constant("two", "'^first'") +
                    op("y", "Mul", "'x', 'two'"));
        for (const char* graph : {"Inputs to outputs", "Raw graph"}) {
            user.choose("Graph", graph);
            const Diagram& diagram = user.picture().diagram;
            const auto wire = std::ranges::find(diagram.wires, true, &Wire::isControl);
            QVERIFY(wire != diagram.wires.end() && user.part("two") == noPart);
            QCOMPARE(diagram.boxes[wire->from].part, user.part("first"));
            QCOMPARE(diagram.boxes[wire->to].part, user.part("y"));
        }
    }

    void itOpensAtTheInputOfTheNetwork() {
        const Viewer user(placeholder("labels", "dim { size: 1 } dim { size: 1 } dim { size: 1 }") +
                          placeholder("data", "dim { size: 1 } dim { size: 1 }") +
                          op("n0", "MatMul", "'data', 'data'") + chain() + op("loss", "Sub", "'n30', 'labels'"));
        QVERIFY(user.isInSight("data") && !user.isInSight("labels"));
    }

    void aCallLeadsToItsFunction() {
        Viewer user;
        user.choose("Graph", "Raw graph");
        const auto call = std::ranges::find_if(user.picture().cards, [](const Card& card) {
            return std::ranges::count(card.lines, Card::Line::Kind::Function, &Card::Line::kind) > 0;
        });
        QVERIFY(call != user.picture().cards.end());
        const auto line =
            std::ranges::find(call->lines, Card::Line::Kind::Function, &Card::Line::kind) - call->lines.begin();
        const QRectF card = user.picture().rectOf(static_cast<BoxId>(call - user.picture().cards.begin()));
        QTest::mouseClick(&user.canvas(), Qt::LeftButton, {},
                          user.canvas().toWidget().map(Card::lineRect(card, line).center()).toPoint());
        user.window().finishWork();
        QVERIFY(user.picture().parts->scene.shown->isFunction());
        QVERIFY(std::ranges::count(user.picture().cards, true, &Card::isEnd) >= 2);
        user.press(QKeySequence::Back);
        QVERIFY(!user.picture().parts->scene.shown->isFunction());
    }

    void aCancelledLayoutLeavesNoOtherGraphsDrawing() {
        Viewer user;
        user.cancelNext("Laying out the graph");
        user.choose("Graph", "Raw graph");
        QVERIFY(user.canvas().picture() == nullptr && user.message().isEmpty());
        user.choose("Graph", "Raw graph");
        QVERIFY(user.canvas().picture() != nullptr);
    }

    void aSelectionDoesNotRestartTheLayout() {
        User user;
        user.open(digits);
        ModelPage& page = *user.window().currentPage();
        page.showView(ModelPage::View::Graph);
        const Task* layout = page.document().workers().foreground();
        QVERIFY(layout != nullptr && layout->title() == "Laying out the graph");
        const QSignalSpy starts(&page.document().workers(), &Workers::changed);
        page.document().select({});
        QVERIFY(starts.isEmpty());
        user.window().finishWork();
        QVERIFY(user.find<GraphCanvas>("Graph drawing").picture() != nullptr);
    }

    void theWheelPansAndZoomsAroundThePointer() {
        const Viewer user;
        const PartId input = user.part("serving_default_image");
        const QRectF before = user.canvas().placeOf(input);
        user.turnWheel(before.center(), 240, Qt::ControlModifier);
        const QRectF zoomed = user.canvas().placeOf(input);
        QVERIFY(zoomed.width() > 1.3 * before.width() && (zoomed.center() - before.center()).manhattanLength() < 3);
        QNativeGestureEvent pinch(Qt::ZoomNativeGesture, QPointingDevice::primaryPointingDevice(), 2, zoomed.center(),
                                  {}, {}, 0.5, {});
        QApplication::sendEvent(&user.canvas(), &pinch);
        const QRectF pinched = user.canvas().placeOf(input);
        QCOMPARE(pinched.width(), 1.5 * zoomed.width());
        user.turnWheel({}, -120);
        QCOMPARE(user.canvas().placeOf(input), pinched.translated(0, -120));
    }

    void theMinimapIsDragged() {
        const Viewer user(placeholder("n0", {}) + chain());
        const QRect map = user.canvas().minimapRect();
        QTest::mousePress(&user.canvas(), Qt::LeftButton, {}, map.center());
        QVERIFY(user.isInSight("n15") && !user.isInSight("n30"));
        QTest::mouseMove(&user.canvas(), {map.center().x(), map.bottom()});
        QTest::mouseRelease(&user.canvas(), Qt::LeftButton);
        QVERIFY(user.isInSight("n30") && !user.isInSight("n15"));
    }

    void opsAndEdgesTellWhatTheyAre() {
        Viewer user;
        const QRectF convolution = user.canvas().placeOf(user.part("conv1/Conv2D"));
        const QString tip = user.toolTipAt(convolution.center());
        QVERIFY(tip.contains("conv1/Conv2D") && tip.contains("72 parameters"));
        const QPointF onEdge(convolution.center().x(), convolution.bottom() + 5);
        QVERIFY(user.toolTipAt(onEdge).contains("to conv1/BiasAdd"));
        QTest::mouseClick(&user.canvas(), Qt::LeftButton, {}, onEdge.toPoint());
        QCOMPARE(user.marked(), "conv1/Conv2D");
    }

    void theMenuActsOnWhatWasClicked() {
        Viewer user;
        user.chooseFromMenu("conv1/BiasAdd", "Copy Name");
        QCOMPARE(QApplication::clipboard()->text(), "conv1/BiasAdd");
        user.chooseFromMenu("conv1", "Close Group");
        QCOMPARE(user.part("conv1/BiasAdd"), noPart);
    }

    void costsColourTheOps() {
        Viewer user;
        const Shading& shading = user.canvas().look().shading;
        user.choose("Colour by", "Colour: Parameters");
        QCOMPARE(shading.values[user.part("conv1")], 80);
        QCOMPARE(shading.heatOf(user.part("conv1/Relu")), 0);
        user.choose("Colour by", "Colour: FLOPs");
        QCOMPARE(shading.heatOf(user.part("conv2/Conv2D")), 1);
    }

    void aCancelledExportIsNoError() {
        Viewer user;
        user.cancelNext("Exporting the graph");
        user.click("Export Picture…");
        user.answerDialog(user.pathOf("graph.svg"));
        QVERIFY(user.message().isEmpty() && !QFile::exists(user.pathOf("graph.svg")));
    }

    void itExportsSvgAndPngInWhichNamesStayText() {
        const QByteArray markup = "<a>&amp;]]><!--";
        Viewer user(placeholder(markup, {}) + op("y\\001\\357\\277\\277", "Neg", '\'' + markup + '\''));
        for (const char* name : {"graph.svg", "graph.png"}) {
            QTest::mouseClick(&user.find<QAbstractButton>("Export Picture…"), Qt::LeftButton);
            user.answerDialog(user.pathOf(name));
        }
        QVERIFY(QImage(user.pathOf("graph.png")).height() > 2 * user.picture().bounds().height());
        QFile file(user.pathOf("graph.svg"));
        QVERIFY(file.open(QIODevice::ReadOnly));
        QXmlStreamReader svg(&file);
        svg.readNextStartElement();
        QVERIFY(svg.readElementText(QXmlStreamReader::IncludeChildElements).contains(markup));
        QVERIFY(!svg.hasError());
    }
};

QTEST_MAIN(GraphTest)
#include "graph_test.moc"
