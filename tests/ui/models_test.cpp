#include "ui/models/ops_table.h"
#include "ui/models/outline_model.h"
#include "ui/models/table_model.h"
#include "ui/models/tensor_slice.h"
#include "ui/models/weights_table.h"

#include <QAbstractItemModelTester>
#include <QTest>

#include <numeric>
#include <random>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

Scene sample(const std::string& name) {
    Progress progress;
    return Scene::open("resources/samples/" + name, progress);
}

Scene sceneOfTensors(std::vector<StoredTensor> tensors) {
    const auto model = std::make_shared<Model>();
    model->format = Format::Checkpoint;
    model->stored = std::make_shared<TensorStore>("", std::move(tensors));
    return Scene::of(std::make_shared<Contents>(model, nullptr));
}

QStringList textsUnder(const QAbstractItemModel& model, const QModelIndex& parent = {}) {
    QStringList texts;
    for (int row = 0; row < model.rowCount(parent); ++row) {
        texts << model.index(row, 0, parent).data().toString();
    }
    return texts;
}

void show(OutlineModel& model, const Scene& scene, std::string_view filter = {}) {
    model.replace(std::make_shared<Outline>(outlineOf(scene, Query(filter), Progress())));
}

}  // namespace

class ModelsTest : public QObject {
    Q_OBJECT

private slots:
    void tablesStayConsistentThroughChanges() {
        Workers workers;
        TableModel model(workers);
        const QAbstractItemModelTester tester(&model);
        const Scene scene = sample("digits");
        const auto weights = std::make_shared<WeightsTable>(scene.contents, RunState{}, nullptr);
        Progress progress;
        for (const TablePointer& table :
             std::vector<TablePointer>{opsTable(scene), weights, weights->measuredFurther(progress)}) {
            model.setTable(table);
            model.sort(4, Qt::DescendingOrder);
            model.setFilter(Query("conv2/ kernel|Conv2D"));
            QTRY_VERIFY(workers.isIdle());
            QCOMPARE(model.rowCount(), 1);
            model.setFilter({});
            model.sort(-1, Qt::AscendingOrder);
            QCOMPARE(model.rowCount(), table->rowCount());
        }
    }

    void copiedRowsHoldNoFormula() {
        const auto table = std::make_shared<PlainTable>(std::vector<Column>{{"Name"}, {"Min"}});
        table->add({{"=SUM(A1)"}, {"-1.5e-07"}});
        table->add({{"-a"}, {"-inf"}});
        Workers workers;
        TableModel model(workers);
        model.setTable(table);
        Progress progress;
        QCOMPARE(model.textOf({0, 1})(progress), "'=SUM(A1)\t-1.5e-07\n'-a\t-inf");
    }

    void namesSortAsPeopleCount() {
        const auto table = std::make_shared<PlainTable>(std::vector<Column>{{"Name"}});
        for (const char* name : {"conv10", "Dense", "conv2", "add"}) {
            table->add({{name}});
        }
        Workers workers;
        TableModel model(workers);
        model.setTable(table);
        model.sort(0, Qt::AscendingOrder);
        QTRY_COMPARE(textsUnder(model), (QStringList{"add", "conv2", "conv10", "Dense"}));
    }

    void theOutlineStaysConsistentThroughSearches() {
        OutlineModel model;
        const QAbstractItemModelTester tester(&model);
        show(model, sample("digits"));
        QCOMPARE(textsUnder(model).mid(0, 5),
                 (QStringList{"Signatures", "Ops", "Variables", "Bookkeeping", "Functions"}));
        show(model, sample("initializers.meta"), "GradientDescent");
        QCOMPARE(textsUnder(model), QStringList{"In the raw graph"});
        show(model, sample("initializers.meta"), "no such thing");
        QCOMPARE(model.rowCount(), 0);
    }

    void anObjectTreeSetsOptimizerStateApart() {
        const TensorSourcePointer value = sourceOf(Tensor::scalar(1.0F));
        OutlineModel model;
        show(model, sceneOfTensors({{"a", value, "net/dense/kernel/adam/m", StoredTensor::Role::OptimizerState},
                                    {"b", value, "net/dense/kernel"},
                                    {"c", value, "net/dense/bias"}}));
        QCOMPARE(textsUnder(model), (QStringList{"Variables", "Optimizer state"}));
        const QModelIndex scope = model.index(0, 0, model.index(0, 0));
        QCOMPARE(scope.data(), "net/dense");
        QCOMPARE(textsUnder(model, scope), (QStringList{"kernel", "bias"}));
    }

    void aLongListIsCutIntoSections() {
        std::vector<StoredTensor> tensors;
        for (int index = 0; index < 2500; ++index) {
            tensors.push_back({"t" + std::to_string(index), sourceOf(Tensor::scalar(index))});
        }
        std::ranges::sort(tensors, {}, &StoredTensor::name);
        OutlineModel model;
        show(model, sceneOfTensors(std::move(tensors)));
        QCOMPARE(textsUnder(model, model.index(0, 0)), (QStringList{"1 – 1,000", "1,001 – 2,000", "2,001 – 2,500"}));
        QCOMPARE(model.indexOf({Item::Kind::Weight, 2499}).data(), "t2499");
    }

    void anySliceReadsTheValuesAtItsIndices() {
        const Shape shape{7, 300, 11, 90};
        Tensor positions(DType::Int32, shape);
        std::iota(positions.mutableValues<int>().begin(), positions.mutableValues<int>().end(), 0);
        const Indices strides = shape.strides();
        std::mt19937 random(1);
        const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
        for (int trial = 0; trial < 40; ++trial) {
            TensorSlice slice(shape);
            slice.rowAxis = static_cast<int>(below(4));
            slice.columnAxis = static_cast<int>(slice.rowAxis + 1 + below(3)) % 4;
            std::ranges::transform(shape, slice.fixed.begin(), below);
            const GridRange range{{below(slice.size().row), below(slice.size().column)}, slice.size()};
            const Tensor block = slice.read(*sourceOf(positions), range, Progress());
            for (Index position = 0; position < block.count(); ++position) {
                const Indices index = slice.indexOf(
                    {range.begin.row + position / range.columns(), range.begin.column + position % range.columns()});
                QCOMPARE(block.values<int>()[position],
                         std::inner_product(index.begin(), index.end(), strides.begin(), Index{0}));
            }
        }
    }

    void newerWorkDropsTheOlderResult() {
        Workers workers;
        Task task(workers);
        QList<int> results;
        const auto keep = [&](const Result<int>& result) { results << result.value_or(-1); };
        const auto endless = [](Progress& progress) -> int {
            while (true) {
                progress.check();
            }
        };
        task.start(endless, keep);
        task.start([](Progress&) { return 2; }, keep);
        QTRY_VERIFY(workers.isIdle());
        task.start(endless, keep);
        task.cancel();
        QTRY_COMPARE(results, (QList{2, -1}));
    }
};

QTEST_MAIN(ModelsTest)
#include "models_test.moc"
