#include "core/formats/tensors/tensor_files.h"
#include "core/base/progress.h"
#include "core/formats/bytes.h"
#include "core/formats/open.h"
#include "core/formats/spreadsheet.h"
#include "core/kernels/cast.h"
#include "core/ops/image/codecs.h"
#include "tests/support/checks.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/tensors.h"

#include <QStringEncoder>

#include <cmath>
#include <random>

using namespace tensorscope;

namespace {

TensorStorePointer open(const std::string& path) {
    Progress progress;
    return openModel(path, progress)->stored;
}

TensorSourcePointer openOne(const std::string& path) {
    return open(path)->tensors().front().source;
}

QString save(const std::string& path, const std::vector<NamedTensor>& tensors, OnLoss onLoss = OnLoss::Refuse) {
    Progress progress;
    return QString::fromStdString(fmt::to_string(fmt::join(writeTensors(path, tensors, onLoss, progress), "\n")));
}

std::string safetensorsOf(const std::string& header, const std::string& data) {
    return bytesOfInteger<std::uint64_t>(header.size()) + header + data;
}

}  // namespace

class TensorFilesTest : public QObject {
    Q_OBJECT

private slots:
    void readsWhatNumPyWrote() {
        const TensorStorePointer archive = open(dataPath("tensors/deflated.npz"));
        for (const auto& [name, dtype] :
             {std::pair{"plain", DType::Float32}, {"big_endian", DType::Complex64}, {"fortran", DType::Int16}}) {
            const Tensor expected = counting(dtype, {2, 3, 4});
            QVERIFY2(readsAs(*open(dataPath(fmt::format("tensors/{}.npy", name)))->find(name)->source, expected), name);
            QVERIFY2(readsAs(*archive->find(name)->source, expected), name);
        }
        QVERIFY(
            readsAs(*archive->find("long")->source, kernels::cast(counting(DType::UInt8, {70'000}), DType::UInt32)));
        QVERIFY(readsAs(*openOne(dataPath("tensors/unicode.npy")), Tensor::vector<std::string>({"größe", "", "名前"})));
        VERIFY_ERROR(open(dataPath("tensors/pickled.npy")), "pickled");
    }

    void archivesKeepEveryTensor() {
        const ScratchFolder folder;
        std::vector<NamedTensor> tensors;
        for (const DType dtype : {DType::Bool, DType::Int8, DType::Float16, DType::UInt32, DType::Complex64}) {
            for (const Shape& shape : {Shape{}, Shape{0, 2}, Shape{3}, Shape{301, 1, 257}}) {
                tensors.push_back({fmt::format("\"é\"/{} {}", dtype, shape), counting(dtype, shape)});
            }
        }
        for (const char* name : {"all.npz", "all.safetensors"}) {
            QCOMPARE(save(folder.path(name), tensors), "");
            const TensorStorePointer store = open(folder.path(name));
            QCOMPARE(store->tensors().size(), tensors.size());
            for (const auto& [key, tensor] : tensors) {
                QVERIFY2(readsAs(*store->find(key)->source, tensor), key.c_str());
            }
            save(folder.path(name), {});
            QVERIFY(open(folder.path(name))->tensors().empty());
        }
    }

    void textKeepsEveryBit() {
        const ScratchFolder folder;
        std::vector<float> values{-0.0F, INFINITY, -INFINITY, NAN, 1e-45F, 1e7F, 1e-3F};
        for (std::mt19937 random(1); values.size() < 5000;) {
            const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
            values.push_back(std::isnan(value) ? 0 : value);
        }
        for (const auto& [name, shape] :
             {std::pair{"w.csv", Shape{1000, 5}}, {"w.tsv", {5, 1000}}, {"v.csv", {5000, 1}}, {"w.t1d", {5000}}}) {
            save(folder.path(name), {{"w", Tensor::of(shape, values)}});
            QVERIFY2(identical(openOne(folder.path(name))->read(), Tensor::of(shape, values)), name);
        }
        QVERIFY(folder.read("w.t1d").starts_with(
            "dims:1\nshape:5000\nvalues:\n-0.0,Infinity,-Infinity,NaN,1.0E-45,1.0E7,0.001,"));
    }

    void lossIsRefusedOrNoticed() {
        const ScratchFolder folder;
        const std::vector<NamedTensor> tensors{{"half", counting(DType::BFloat16, {3})},
                                               {"list", Tensor(DType::Variant, {})},
                                               {"text", Tensor::scalar(std::string("a\0", 2))}};
        for (const NamedTensor& tensor : tensors) {
            VERIFY_ERROR(save(folder.path("out.npz"), {tensor}), "nothing was written");
        }
        VERIFY_ERROR(save(folder.path("out.npy"), tensors), "holds one tensor, but there are 3");
        VERIFY_ERROR(save(folder.path("out.csv"), {{"w", counting(DType::Float64, {2, 2})}}), "no dtype");
        Tensor uneven(DType::String, {10'000});
        uneven.mutableData<std::string>()->assign(1'000'000, 'x');
        VERIFY_ERROR(save(folder.path("out.npy"), {{"w", uneven}}), "of padding");
        VERIFY_ERROR(save(folder.path("out.txt"), tensors), ".npz, .safetensors");
        QCOMPARE(folder.names(), QStringList());

        const QStringList notices = save(folder.path("out.npz"), tensors, OnLoss::Notify).split('\n');
        QCOMPARE(notices.size(), 3);
        QCOMPARE(notices[1], "in .npz, tensor 'list' (variant []) cannot be stored, and is left out");
        QVERIFY(identical(openOne(folder.path("out.npz"))->read(), counting(DType::Float32, {3})));
    }

    void stringsStayTextInASpreadsheet() {
        const ScratchFolder folder;
        save(folder.path("s.csv"), {{"s", Tensor::of<std::string>({1, 2}, {"=1+1", "a,\"b\""})}}, OnLoss::Notify);
        QCOMPARE(folder.read("s.csv"), "\"'=1+1\",\"a,\"\"b\"\"\"\n");
        QVERIFY(looksLikeFormula(" \"=1+1\"") && !looksLikeFormula("\"SAME\"") && !looksLikeFormula(""));
    }

    void noNameLeadsOutOfAnArchive() {
        const ScratchFolder folder;
        const std::vector<NamedTensor> tensors{{"../a/..\\b../..", Tensor::scalar(1)}};
        VERIFY_ERROR(save(folder.path("a.npz"), tensors), "gets the name");
        QVERIFY(save(folder.path("a.npz"), tensors, OnLoss::Notify).contains("gets the name"));
        QCOMPARE(open(folder.path("a.npz"))->tensors().front().name, ".._a/.._b../..");
    }

    void anImageSpansTheFiniteValues() {
        const ScratchFolder folder;
        save(folder.path("w.png"), {{"w", Tensor::of<float>({1, 1, 5, 1}, {-1, 0, 3, NAN, INFINITY})}}, OnLoss::Notify);
        QVERIFY(
            identical(decodeImage(folder.read("w.png")), Tensor::of<std::uint8_t>({1, 5, 1}, {0, 64, 255, 0, 255})));
        VERIFY_ERROR(save(folder.path("w.png"), {{"w", counting(DType::UInt8, {2, 2, 5})}}), "is not one image");
    }

    void safetensorsKeepTheirMetadataAndMarkBadEntries() {
        const ScratchFolder folder;
        const std::string metadata = R"("__metadata__":{"by":"me"})";
        const TensorStorePointer store =
            open(folder.write("in", safetensorsOf("{" + metadata +
                                                      R"(,"a":{"dtype":"U8","shape":[2],"data_offsets":[0,2]},)"
                                                      R"("b":{"dtype":"F32","shape":[2],"data_offsets":[2,4]},)"
                                                      R"("c":{"dtype":"U8","shape":[9],"data_offsets":[4,13]},"d":1})",
                                                  "abcd")));
        VERIFY_ERROR(store->find("b")->source->read(), "it has 2 bytes, but float32 [2] needs 8");
        VERIFY_ERROR(store->find("c")->source->read(), "cut short");
        VERIFY_ERROR(store->find("d")->source->read(), "no list 'shape'");
        Progress progress;
        writeTensors(folder.path("out.safetensors"), std::span(store->find("a"), 1), OnLoss::Refuse, progress);
        QVERIFY(folder.read("out.safetensors").find(metadata) != std::string::npos);
    }

    void damageIsAnError() {
        const ScratchFolder folder;
        for (const char* name : {"w.npz", "w.npy", "w.safetensors"}) {
            save(folder.path(name), {{"w", counting(DType::Int32, {50'000})}});
            const TensorSourcePointer source = openOne(folder.path(name));
            const std::string bytes = folder.read(name);
            folder.write(name, bytes + " ");
            VERIFY_ERROR(source->read(), "has changed since it was opened");
            folder.write(name, bytes.substr(0, 1000));
            VERIFY_ERROR(openOne(folder.path(name))->read(), "cut short");
            folder.write(name, bytes);
        }
        folder.flipBit("w.npz", 100'000);
        VERIFY_ERROR(openOne(folder.path("w.npz"))->read(), "tensor 'w': is damaged");
    }

    void wrongBytesAreOnlyErrors() {
        const ScratchFolder folder;
        std::mt19937 random(1);
        for (const char* name : {"w.npz", "w.npy", "w.safetensors", "w.csv", "w.t1d"}) {
            save(folder.path(name), {{"w", counting(DType::Float32, {2, 3})}}, OnLoss::Notify);
            const std::string original = folder.read(name);
            for (int round = 0; round < 200; ++round) {
                std::string bytes = original;
                bytes[random() % bytes.size()] = original[random() % bytes.size()];
                errorOf([&] {
                    const TensorStorePointer store = open(folder.write(name + std::to_string(round), bytes));
                    for (const StoredTensor& tensor : store->tensors()) {
                        QCOMPARE(tensor.source->read().shape(), tensor.source->shape());
                    }
                });
            }
        }
    }

    void readsTables_data() {
        QTest::addColumn<QByteArray>("text");
        const auto row = [](const char* name, const QByteArray& text) { QTest::newRow(name) << text; };
        row("a byte order mark, CRLF and blank lines", "\xef\xbb\xbf-1.5, 2\r\n\r\n3e2 ,+4\r\n,\r\n");
        row("old Mac line ends", "-1.5,2\r300,4");
        row("semicolons and decimal commas", "a;b\n-1,5;2\n3,0E+2;4\n");
        row("tabs and decimal commas", "-1,5\t2\n300\t4\n");
        row("blanks, as np.savetxt writes", "# a b\n-1.5e+00  2\n 300 4 \n");
        row("a title and quoted names", "Weights of layer 1\n\n\"a, \"\"x\"\"\",\"b\nc\"\n\"-1.5\",\"2\"\n300,4\n");
        row("a spreadsheet's hint and trailing separators",
            "sep=;\n\xe2\x88\x92"
            "1.5;2;\n300;4;\n");
        row("row labels from pandas", ",0,1\n0,-1.5,2\n1,300,4\n");
        row("UTF-16", QStringEncoder(QStringEncoder::Utf16, QStringEncoder::Flag::WriteBom)(u"-1.5\t2\n300\t4\n"));
    }

    void readsTables() {
        QFETCH(QByteArray, text);
        const ScratchFolder folder;
        const Tensor matrix = openOne(folder.write("w", text.toStdString()))->read();
        QVERIFY(identical(matrix, Tensor::of<float>({2, 2}, {-1.5, 2, 300, 4})));
    }

    void saysWhatATableLeavesOut() {
        const ScratchFolder folder;
        const auto noticesFor = [&](std::string_view text) {
            Progress progress;
            return QString::fromStdString(
                fmt::to_string(fmt::join(openModel(folder.write("w", text), progress)->notices, "\n")));
        };
        QVERIFY(noticesFor("1,2,\n3,4,\n").endsWith("column 3 has no values, and is left out"));
        QVERIFY(noticesFor("1,2\n,\n3,4\n").endsWith("as on line 2, are left out"));
        QVERIFY(noticesFor("1\n\"\"\n3\n").endsWith("as on line 2, are left out"));
        QCOMPARE(noticesFor("1 2 \n\n3 4 \n"), "");
    }

    void refusesUnclearText_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("message");
        QTest::newRow("a short row") << "1,2\n\n3\n" << "line 3 has 1 values, but line 1 has 2";
        QTest::newRow("a word") << "1,2\n3,four\n" << "line 2, column 2: 'four'";
        QTest::newRow("a typo in the first row") << "1,2x\n3,4\n" << "line 1, column 2: '2x'";
        QTest::newRow("a spreadsheet's error") << "1,2\n#N/A,4\n" << "line 2, column 1: '#N/A'";
        QTest::newRow("an empty cell") << "1,2,3\n4,,6\n" << "line 2, column 2 is empty";
        QTest::newRow("an empty first cell") << ",2,3\n4,5,6\n" << "line 1, column 1 is empty";
        QTest::newRow("too large") << "1,2\n3,1e39\n" << "'1e39' is not a float32";
        QTest::newRow("two decimal marks") << "1.234;2,5\n" << "different decimal marks";
        QTest::newRow("perhaps one column") << "weight\n1,5\n2,25\n" << "line 2: one heading";
        QTest::newRow("perhaps thousands") << "\"1,234\",5\n" << "thousands separator";
        QTest::newRow("a Tensor1D that is cut") << "dims:1\nshape:3\nvalues:\n1.0,2.0" << "shape:3, but 2 values";
    }

    void refusesUnclearText() {
        QFETCH(QString, text);
        QFETCH(QString, message);
        const ScratchFolder folder;
        const QString error = errorOf([&] { open(folder.write("w", text.toStdString())); });
        QVERIFY2(error.contains(message), qPrintable(error));
    }
};

QTEST_GUILESS_MAIN(TensorFilesTest)
#include "tensor_files_test.moc"
