#include "tests/ui/support/user.h"
#include "ui/widgets/graph_canvas.h"

#include <QXmlStreamReader>

#include <cmath>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

/// A user who has the Graph tab of a model in front of them.
class Viewer : public User {
public:
    explicit Viewer(const QString& model = "resources/samples/digits/saved_model.pb") {
        open(model);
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
        const Card& card = picture.cards[picture.diagram.boxOfPart[user.part("conv1/Conv2D")]];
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
        user.clickRow("Table of ops", "hidden/MatMul");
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
        Viewer user("resources/samples/initializers.meta");
        user.choose("Graph", "Raw graph");
        const int without = (*user.picture().parts)[0].ops;
        user.click("Machinery");
        const int all = user.page().document().scene().shown->graph->size();
        QVERIFY(without > 0 && without < all / 2);
        QCOMPARE((*user.picture().parts)[0].ops, all);
    }

    void itExportsSvgAndPng() {
        Viewer user;
        for (const char* name : {"graph.svg", "graph.png"}) {
            QTest::mouseClick(&user.find<QAbstractButton>("Export Picture…"), Qt::LeftButton);
            user.answerDialog(user.pathOf(name));
        }
        QVERIFY(QImage(user.pathOf("graph.png")).height() > 2 * user.picture().bounds().height());
        QFile file(user.pathOf("graph.svg"));
        QVERIFY(file.open(QIODevice::ReadOnly));
        QXmlStreamReader svg(&file);
        svg.readNextStartElement();
        QVERIFY(svg.readElementText(QXmlStreamReader::IncludeChildElements).contains("Softmax"));
        QVERIFY(!svg.hasError());
    }
};

QTEST_MAIN(GraphTest)
#include "graph_test.moc"
