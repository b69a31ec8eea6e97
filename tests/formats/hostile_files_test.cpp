#include "core/analysis/summary.h"
#include "core/base/heap.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/formats/bytes.h"
#include "core/formats/open.h"
#include "core/formats/save.h"
#include "core/model/network.h"
#include "tests/support/checks.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/tensors.h"

#include <QScopeGuard>

using namespace tensorscope;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

Snapshot open(const std::string& path) {
    Progress progress;
    return openModel(path, progress);
}

void saveTensor(const std::string& path, const Tensor& tensor) {
    Model model;
    model.format = Format::Tensors;
    model.stored = std::make_shared<TensorStore>(path, std::vector<StoredTensor>{{"w", sourceOf(tensor)}});
    Progress progress;
    saveModel(model, path, progress);
}

/// Whole, by range and by pieces, each either fails with an Error or gives `expected`.
bool neverMisreads(const TensorSource& source, const Tensor& expected) {
    bool isRight = true;
    bool arePiecesRight = true;
    Progress progress;
    errorOf([&] { isRight &= identical(source.read(), expected); });
    errorOf([&] { isRight &= identical(source.readRange(5, 9), expected.part(5, {9})); });
    errorOf([&] {
        source.forEachPiece(TensorSource::Order::Sequential, progress, [&](Index offset, const Tensor& piece) {
            arePiecesRight &= identical(piece, expected.part(offset, {piece.count()}));
        });
        isRight &= arePiecesRight;
    });
    return isRight;
}

std::string npyOfShape(std::string_view sizes) {
    const std::string header = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({})}}", sizes);
    return std::string("\x93NUMPY\1") + '\0' + bytesOfInteger<std::uint16_t>(header.size()) + header;
}

/// A node whose attribute is a function, whose attribute is a function, and so on.
std::string deepBinaryGraph() {
    const auto field = [](int number, const std::string& contents) {
        const std::size_t size = contents.size();
        return std::string{char(number << 3 | 2), char(size % 128 + 128), char(size / 128)} + contents;
    };
    std::string attribute;
    for (int level = 0; level < 40; ++level) {
        attribute = field(2, field(10, field(2, attribute)));
    }
    return field(1, field(1, "deep") + field(2, "NoOp") + field(5, attribute));
}

std::string repeated(std::string_view text, int count) {
    return QByteArray(text.data(), std::ssize(text)).repeated(count).toStdString();
}

}  // namespace

class HostileFilesTest : public QObject {
    Q_OBJECT

private slots:
    void aFileThatChangesWhileOpenNeverGivesOtherValues_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("change");
        for (const char* name : {"w.npy", "w.npz", "w.safetensors", "w.ckpt", "w.pb", "w.csv"}) {
            for (const char* change : {"cut", "overwritten", "replaced", "deleted"}) {
                QTest::addRow("%s is %s", name, change) << name << change;
            }
        }
    }

    void aFileThatChangesWhileOpenNeverGivesOtherValues() {
        QFETCH(QString, name);
        QFETCH(QString, change);
        const Tensor values = counting(DType::Float32, {name == "w.csv" ? 1 : 40, 1000});
        const ScratchFolder folder;
        const ScratchFolder later;
        saveTensor(folder.path(name.toStdString()), values);
        saveTensor(later.path(name.toStdString()), Tensor::zeros(values.dtype(), values.shape()));
        // A file's clock may tick only every few milliseconds.
        for (const fs::path& file : fs::directory_iterator(folder.path())) {
            fs::last_write_time(file, fs::last_write_time(file) - 1s);
        }
        const TensorSourcePointer source = open(folder.path(name.toStdString()))->stored->tensors().front().source;
        for (const QString& entry : later.names()) {
            const std::string file = entry.toStdString();
            if (change == "cut") {
                fs::resize_file(folder.path(file), fs::file_size(folder.path(file)) / 2);
            } else if (change == "overwritten") {
                folder.write(file, later.read(file));
            } else if (change == "replaced") {
                fs::rename(later.path(file), folder.path(file));
            } else {
                fs::remove(folder.path(file));
            }
        }
        QVERIFY(change == "cut" || change == "overwritten" ? neverMisreads(*source, values) : readsAs(*source, values));
    }

    void aStateFileCannotNameAnotherFolder() {
        const ScratchFolder folder;
        fs::create_directories(folder.path("model/steps"));
        saveTensor(folder.path("secret.ckpt"), Tensor::scalar(1));
        saveTensor(folder.path("model/steps/own.ckpt"), Tensor::scalar(2));
        const auto openNaming = [&](const std::string& prefix) {
            return open(folder.write("model/checkpoint", "model_checkpoint_path: '" + prefix + "'"))->path;
        };
        VERIFY_ERROR(openNaming("../secret.ckpt"), "is missing from its folder");
        VERIFY_ERROR(openNaming(folder.path("secret.ckpt")), "is missing from its folder");
        QCOMPARE(openNaming("steps/own.ckpt"), folder.path("model/steps/own.ckpt"));
        QCOMPARE(openNaming(folder.path("model/steps/own.ckpt")), folder.path("model/steps/own.ckpt"));
    }

    void callsThatStandForTooManyNodesStayCalls() {
        std::string text = "node { name: 'x' op: 'Placeholder' } node { name: 'y' op: 'f0' input: 'x' } library {";
        for (int level = 0; level < 40; ++level) {
            text += fmt::format(
                "function {{ signature {{ name: 'f{0}' input_arg {{ name: 'a' type: DT_FLOAT }} }}"
                " node_def {{ name: 'b' op: 'f{1}' input: 'a' }} node_def {{ name: 'c' op: 'f{1}' input: 'a' }} }}",
                level, level + 1);
        }
        const ScratchFolder folder;
        QCOMPARE(Network(open(folder.write("g", text + "}"))).graph().size(), 2);
    }

    void aFileCannotNameAnOpThatOnlyAPlanMakes() {
        const ScratchFolder folder;
        for (const char* op : {"_FusedConv2D", "_FusedDense", "_FusedElementwise", "_ReadRef"}) {
            const Snapshot model = open(folder.write("g", fmt::format("node {{ name: 'y' op: '{}' }}", op)));
            QCOMPARE(Network(model).graph()[0].op, nullptr);
        }
    }

    void aLoneTensorIsFreedWithItsModel() {
        const ScratchFolder folder;
        saveTensor(folder.path("w.pb"), Tensor::scalar(1));
        const std::weak_ptr<const TensorStore> store = open(folder.path("w.pb"))->stored;
        QVERIFY(store.expired());
    }

    void aNameOfEndlessScopesCostsLittle() {
        const std::string name = repeated("a/", 100'000);
        const ScratchFolder folder;
        const Network network(open(folder.write(
            "g", "node { name: 'x' op: 'Placeholder' } node { name: '" + name + "' op: 'Neg' input: 'x' }")));
        QCOMPARE(summarize(network, network.entryPoint()).byScope.size(), 1024);
        QCOMPARE(didYouMean(name + "b", std::vector{name}), "");
    }

    void whatIsPastALimitIsRefusedInLittleMemory() {
        const ScratchFolder folder;
        const std::string huge = folder.write("huge.pb", repeated("\n\x0a\n\x01x\x12\x05"
                                                                  "Const",
                                                                  400));
        fs::resize_file(huge, Index{1} << 31);
        const auto restore = qScopeGuard([usual = limitAllocations(1 << 20)] { limitAllocations(usual); });
        const auto openContents = [&](const std::string& contents) { return open(folder.write("f", contents)); };
        VERIFY_ERROR(open(huge), "the limit for one message is 2 GiB");
        VERIFY_ERROR(openContents(npyOfShape(repeated("1,", maxRank + 1))), "rank 17 is above the limit of 16");
        VERIFY_ERROR(openContents(npyOfShape("4294967296, 4294967296")), "too many elements");
        VERIFY_ERROR(openContents(npyOfShape("1099511627776,")), "cut short");
        VERIFY_ERROR(openContents("node {" + repeated("attr { value { func {", 1000)), "recursion limit of 100");
        VERIFY_ERROR(openContents(deepBinaryGraph()), "past the limit of 100 levels");
        VERIFY_ERROR(openContents(bytesOfInteger(Index{205}) + R"({"a":)" + repeated("[", 200)), "nests too deep");
        VERIFY_ERROR(openContents(bytesOfInteger(Index{100'000'001}) + "{}"), "past the limit of 100 MB");
        VERIFY_ERROR(openContents(repeated("1,", 200'000)), "f: there is not enough memory to open it");
        const Snapshot claim = openContents("dtype: DT_FLOAT tensor_shape { dim { size: 1099511627776 } }");
        VERIFY_ERROR(claim->stored->tensors().front().source->read(), "4.0 TiB of memory are needed");
    }
};

QTEST_GUILESS_MAIN(HostileFilesTest)
#include "hostile_files_test.moc"
