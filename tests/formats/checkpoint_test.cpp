#include "core/formats/checkpoint/checkpoint.h"
#include "core/base/atomic_files.h"
#include "core/base/progress.h"
#include "core/base/result.h"
#include "core/formats/checkpoint/sorted_table.h"
#include "core/formats/checkpoint/tensor_roles.h"
#include "core/formats/crc32c.h"
#include "tests/support/checks.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/tensors.h"

#include <filesystem>
#include <random>

using namespace tensorscope;
using namespace std::string_literals;
using Entries = std::map<std::string, std::string>;
using Role = StoredTensor::Role;

namespace {

Model open(const std::string& path) {
    Progress progress;
    return readCheckpoint(findCheckpoint(path).value(), progress);
}

void save(const std::string& prefix, std::span<const StoredTensor> tensors) {
    Progress progress;
    AtomicFiles files(prefix);
    writeCheckpoint(files, prefix, tensors, progress);
    files.commit();
}

void saveOne(const std::string& prefix, const Tensor& tensor) {
    save(prefix, std::vector<StoredTensor>{{"w", sourceOf(tensor)}});
}

const TensorSource& tensorOf(const Model& model, std::string_view name) {
    return *model.stored->find(name)->source;
}

Entries entriesOf(const std::string& index) {
    Entries entries;
    SortedTable(index).forEach([&](std::string_view key, std::string_view value) { entries.emplace(key, value); });
    return entries;
}

Tensor expectedValue(const StoredTensor& tensor) {
    if (tensor.name != "words") {
        return counting(dtypeNamed(tensor.name).value_or(tensor.source->dtype()), tensor.source->shape());
    }
    return Tensor::vector<std::string>({"", "tensor", "\xff\0x"s, QString("long").repeated(40).toStdString()});
}

}  // namespace

class CheckpointTest : public QObject {
    Q_OBJECT

private slots:
    void readsAndRewrites_data() {
        QTest::addColumn<QString>("path");
        QTest::addColumn<int>("count");
        QTest::newRow("every dtype, by prefix") << "dtypes" << 21;
        QTest::newRow("by the index") << "dtypes.index" << 21;
        QTest::newRow("slices in shards, by a data file") << "sliced.data-00001-of-00002" << 2;
        QTest::newRow("V1") << "v1_dtypes" << 13;
        QTest::newRow("V1 shards, by prefix") << "v1_sliced" << 2;
        QTest::newRow("V1 shards, by one of them") << "v1_sliced-00001-of-00002" << 2;
    }

    void readsAndRewrites() {
        QFETCH(QString, path);
        QFETCH(int, count);
        const ScratchFolder folder;
        const Model original = open(dataPath("checkpoints/" + path.toStdString()));
        save(folder.path("copy"), original.stored->tensors());
        for (const Model& model : {original, open(folder.path("copy"))}) {
            QCOMPARE(std::ssize(model.stored->tensors()), count);
            for (const StoredTensor& tensor : model.stored->tensors()) {
                QVERIFY2(readsAs(*tensor.source, expectedValue(tensor)), tensor.name.c_str());
            }
        }
    }

    void checksumsSpanPieces() {
        QCOMPARE(Crc32c().add("123456789").masked(), 0xc78ab0e5);
        const ScratchFolder folder;
        for (const Index count : {32'768, 32'769, 65'536, 500'001}) {
            saveOne(folder.path("m"), counting(DType::Float32, {count}));
            QVERIFY(readsAs(tensorOf(open(folder.path("m")), "w"), counting(DType::Float32, {count})));
            folder.flipBit("m.data-00000-of-00001", count * 3);
            VERIFY_ERROR(tensorOf(open(folder.path("m")), "w").read(), "tensor 'w' is damaged: its checksum");
        }
    }

    void readsBigEndianValues() {
        const ScratchFolder folder;
        saveOne(folder.path("m"), Tensor::vector<std::int16_t>({0x0102, 0x0300}));
        Entries entries = entriesOf(folder.path("m.index"));
        entries[""] += "\x10\x01";
        folder.write("m.index", SortedTable::encode(entries));
        save(folder.path("little"), open(folder.path("m")).stored->tensors());
        for (const char* prefix : {"m", "little"}) {
            QVERIFY(readsAs(tensorOf(open(folder.path(prefix)), "w"), Tensor::vector<std::int16_t>({0x0201, 3})));
        }
    }

    void savingOntoItselfKeepsSlicesAndUnknownFields() {
        const std::string unknownField = "\xf8\x07\x2a";
        const ScratchFolder folder;
        folder.copyData("checkpoints/sliced");
        Entries before = entriesOf(folder.path("sliced.index"));
        for (auto& [key, value] : before) {
            value += unknownField;
        }
        folder.write("sliced.index", SortedTable::encode(before));
        const Model model = open(folder.path("sliced"));
        save(folder.path("sliced"), model.stored->tensors());

        QCOMPARE(folder.names().join(' '), "sliced.data-00000-of-00001 sliced.index");
        const Entries after = entriesOf(folder.path("sliced.index"));
        QCOMPARE(after.size(), before.size());
        for (const auto& [key, value] : after) {
            QVERIFY(before.contains(key) && value.ends_with(unknownField));
        }
        QVERIFY(readsAs(tensorOf(model, "grid"), counting(DType::Int32, {4, 6})));
    }

    void describesObjects() {
        const ScratchFolder folder;
        save(folder.path("m"), open(dataPath("checkpoints/objects")).stored->tensors());
        const Model model = open(folder.path("m"));
        std::map<Role, QStringList> paths;
        for (const StoredTensor& tensor : model.stored->tensors()) {
            paths[tensor.role] << QString::fromStdString(tensor.objectPath.empty() ? tensor.name : tensor.objectPath);
            QCOMPARE(tensor.source->read().dtype(), tensor.source->dtype());
        }
        QCOMPARE(paths[Role::Parameter].join(' '), "net/by_name/a.b/c net/extras/bias net/kernel");
        QCOMPARE(paths[Role::OptimizerState].join(' '),
                 "adam/beta1_power adam/beta2_power adam/m/net/kernel adam/v/net/kernel");
        QCOMPARE(paths[Role::Bookkeeping].size(), 3);
    }

    void knowsTheSlotsOfAnOptimizerThatIsNamedAfterItsClass() {
        const TensorSourcePointer value = sourceOf(Tensor::scalar(1.0F));
        std::vector<StoredTensor> tensors{{"w/AdamOptimizer_1", value}, {"Optimizer/w", value}};
        describeTensors(tensors);
        QCOMPARE(tensors[0].role, Role::OptimizerState);
        QCOMPARE(tensors[1].role, Role::Parameter);
    }

    void choosesAStep_data() {
        QTest::addColumn<QString>("recorded");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<bool>("hasNotice");
        QTest::newRow("no state file: the highest") << "" << "m-10" << false;
        QTest::newRow("the state file wins") << "m-9" << "m-9" << false;
        QTest::newRow("another machine's path") << "/no/such/folder/m-2" << "m-2" << false;
        QTest::newRow("a Windows path") << R"(C:\\runs\\m-2)" << "m-2" << false;
        QTest::newRow("a deleted step") << "m-11" << "m-10" << true;
    }

    void choosesAStep() {
        QFETCH(QString, recorded);
        QFETCH(QString, expected);
        QFETCH(bool, hasNotice);
        const ScratchFolder folder;
        const std::vector steps{folder.path("m-2"), folder.path("m-9"), folder.path("m-10")};
        for (const std::string& step : steps) {
            saveOne(step, Tensor::scalar(1));
        }
        if (!recorded.isEmpty()) {
            folder.write("checkpoint", "model_checkpoint_path: \"" + recorded.toStdString() + "\"\n");
            QCOMPARE(open(folder.path("checkpoint")).path, folder.path(expected.toStdString()));
        }
        const Model model = open(folder.path());
        QCOMPARE(model.path, folder.path(expected.toStdString()));
        QCOMPARE(model.checkpointChoices, steps);
        QCOMPARE(!model.notices.empty(), hasNotice);
    }

    void aCutFileKeepsItsIntactTensors() {
        const ScratchFolder folder;
        folder.copyData("checkpoints/dtypes");
        std::filesystem::resize_file(folder.path("dtypes.data-00000-of-00001"), 20);
        const Model model = open(folder.path("dtypes"));
        QVERIFY(readsAs(tensorOf(model, "bool"), counting(DType::Bool, {2, 3})));
        QVERIFY(QString::fromStdString(tensorOf(model, "int8").knownDamage()).contains("'int8' is damaged"));
        VERIFY_ERROR(tensorOf(model, "words").read(), "cut short");
        VERIFY_ERROR(save(folder.path("copy"), model.stored->tensors()), "cut short");
    }

    void namesMissingFiles() {
        const ScratchFolder folder;
        folder.copyData("checkpoints/");
        for (const char* name : {"sliced.data-00001-of-00002", "v1_sliced-00001-of-00002", "dtypes.index"}) {
            std::filesystem::remove(folder.path(name));
        }
        VERIFY_ERROR(tensorOf(open(folder.path("sliced")), "rows").read(), "sliced.data-00001-of-00002");
        VERIFY_ERROR(open(folder.path("v1_sliced")).stored->tensors()[0].source->read(), "v1_sliced-00001-of-00002");
        VERIFY_ERROR(tensorOf(open(folder.path("v1_sliced")), "rows").read(), "gaps");
        VERIFY_ERROR(open(folder.path("dtypes")), "dtypes.index, is missing");
        VERIFY_ERROR(open(folder.path("dtypes.data-00000-of-00001")), "dtypes.index, is missing");
    }

    void namesAPointerInPlaceOfAFile() {
        const ScratchFolder folder;
        saveOne(folder.path("m"), Tensor::scalar(1));
        for (const char* name : {"m.data-00000-of-00001", "m.index"}) {
            folder.write(name, "version https://git-lfs.github.com/spec/v1\n");
            VERIFY_ERROR(tensorOf(open(folder.path(name)), "w").read(), name + QString(": is a Git LFS pointer"));
        }
    }

    void aDamagedIndexBlockLosesOnlyItsOwnTensors() {
        const ScratchFolder folder;
        std::vector<StoredTensor> tensors;
        for (int i = 100; i < 200; ++i) {
            tensors.push_back({std::to_string(i) + std::string(8000, 'x'), sourceOf(Tensor::scalar(i))});
        }
        save(folder.path("m"), tensors);
        folder.flipBit("m.index", 400'000);
        const Model model = open(folder.path("m"));
        QCOMPARE(tensorOf(model, tensors.front().name).read().only<int>(), 100);
        QCOMPARE(tensorOf(model, tensors.back().name).read().only<int>(), 199);
        VERIFY_ERROR(save(folder.path("copy"), model.stored->tensors()), "some tensors are missing");
    }

    void aFileOverwrittenWhileOpenIsAnError() {
        const ScratchFolder folder;
        saveOne(folder.path("m"), counting(DType::Int32, {100}));
        const Model model = open(folder.path("m"));
        folder.write("m.data-00000-of-00001", std::string(404, 'x'));
        VERIFY_ERROR(tensorOf(model, "w").read(), "has changed since it was opened");
        VERIFY_ERROR(tensorOf(model, "w").readRange(1, 2), "has changed since it was opened");
        folder.write("m.data-00000-of-00001", "");
        VERIFY_ERROR(tensorOf(model, "w").read(), "cut short");
    }

    void wrongEntriesWithRightChecksumsAreOnlyErrors() {
        const ScratchFolder folder;
        folder.copyData("checkpoints/");
        std::mt19937 random(1);
        for (const char* name : {"dtypes.index", "sliced.index", "objects.index", "v1_sliced-00000-of-00002"}) {
            const Entries original = entriesOf(folder.path(name));
            for (int round = 0; round < 100; ++round) {
                Entries entries = original;
                std::string& value = std::next(entries.begin(), random() % entries.size())->second;
                value[random() % std::min<std::size_t>(value.size(), 80)] = static_cast<char>(random());
                folder.write(name, SortedTable::encode(entries));
                errorOf([&] {
                    const Model model = open(folder.path(name));
                    for (const StoredTensor& tensor : model.stored->tensors()) {
                        errorOf([&] { QCOMPARE(tensor.source->read().shape(), tensor.source->shape()); });
                    }
                });
            }
        }
    }

    void aWrongBitNeverGivesWrongValues() {
        const ScratchFolder folder;
        folder.copyData("checkpoints/");
        for (const char* name : {"sliced.index", "dtypes.data-00000-of-00001", "v1_dtypes"}) {
            for (std::size_t position = 0; position < folder.read(name).size(); position += 5) {
                folder.flipBit(name, position);
                const Result<Model> model = attempt([&] { return open(folder.path(name)); });
                for (const StoredTensor& tensor : model ? model->stored->tensors() : std::span<StoredTensor>()) {
                    const Result<Tensor> values = attempt([&] { return tensor.source->read(); });
                    QVERIFY(!values || identical(*values, expectedValue(tensor)));
                }
                folder.flipBit(name, position);
            }
        }
    }
};

QTEST_GUILESS_MAIN(CheckpointTest)
#include "checkpoint_test.moc"
