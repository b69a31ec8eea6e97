#include "core/formats/open.h"
#include "core/base/input_file.h"
#include "core/base/progress.h"
#include "core/formats/save.h"
#include "tests/support/checks.h"

#include <QTemporaryDir>
#include <fstream>
#include <random>

using namespace tensorscope;
using namespace std::string_literals;
using Names = std::vector<std::string>;
namespace fs = std::filesystem;

namespace {

Snapshot load(const std::string& path) {
    Progress progress;
    return openModel(path, progress);
}

void save(const Snapshot& model, const std::string& path) {
    Progress progress;
    saveModel(*model, path, progress);
}

std::string bytesOf(const std::string& path) {
    return InputFile(path).readAll();
}

std::string constantGraph(const std::string& tensor) {
    return "node { name: 'c' op: 'Const' attr { key: 'value' value { tensor { " + tensor + " } } } }";
}

const Node& nodeOf(const Snapshot& model, std::string_view name) {
    const Graph& graph = *model->metaGraphs.at(0).graph;
    return graph[graph.findTensor(name).value().node];
}

const std::string module = dataPath("graphs/module");
const std::string twoTags = dataPath("graphs/two_tags");
const std::string meta = dataPath("graphs/training/model.ckpt.meta");
const std::string eventFile = dataPath("graphs/logs/events.out.tfevents.1.host");

}  // namespace

/// Opening and saving the files that hold a message.
class OpenTest : public QObject {
    Q_OBJECT

    std::string scratch(const std::string& name) const { return folder_->path().toStdString() + "/" + name; }

    std::string write(const std::string& name, const std::string& contents) const {
        std::ofstream(scratch(name), std::ios::binary) << contents;
        return scratch(name);
    }

    Snapshot loadContents(const std::string& contents) const { return load(write("file", contents)); }

    std::optional<QTemporaryDir> folder_;

private slots:
    void init() { folder_.emplace(); }

    void contentDecidesTheFormat_data() {
        QTest::addColumn<std::string>("contents");
        QTest::addColumn<QString>("description");
        QTest::newRow("a graph") << "\n\x09\n\x01x\x12\x04NoOp"s << "GraphDef (binary)";
        QTest::newRow("a graph without nodes") << "\x22\x02\x08\x1b"s << "GraphDef (binary)";
        QTest::newRow("a name alone") << "\n\x03w:0"s << "VariableDef (binary)";
        QTest::newRow("a name whose length is a line feed") << "\n\ndense/w1:0"s << "VariableDef (binary)";
        QTest::newRow("a float zero begins as a SavedModel does") << "\x08\x01\x12\x00"s << "TensorProto (binary)";
        QTest::newRow("a MetaGraph") << bytesOf(meta) << "MetaGraphDef (binary)";
        QTest::newRow("a SavedModel") << bytesOf(module + "/saved_model.pb") << "SavedModel (binary)";
        QTest::newRow("text from Windows") << "\xEF\xBB\xBF# note\r\nnode < name: 'x' >\r\n"s << "GraphDef (text)";
        QTest::newRow("an Any of an unknown type")
            << "meta_info_def { any_info { [type.googleapis.com/a.B] { c: 1 } } }"s << "MetaGraphDef (text)";
        QTest::newRow("a variable as text") << "trainable: true"s << "VariableDef (text)";
        QTest::newRow("a log") << bytesOf(eventFile) << "GraphDef (in a TensorBoard event file)";
    }

    void contentDecidesTheFormat() {
        QFETCH(std::string, contents);
        QTEST(QString::fromStdString(loadContents(contents)->description), "description");
    }

    void badFilesAreNamedAsWhatTheyAre_data() {
        QTest::addColumn<std::string>("contents");
        QTest::addColumn<QString>("expected");
        QTest::newRow("no bytes") << ""s << "is empty";
        QTest::newRow("zeros") << std::string(99, '\0') << "zeros";
        QTest::newRow("a cut message") << bytesOf(meta).substr(0, 3000) << "MetaGraphDef that is cut short";
        QTest::newRow("a changed log") << bytesOf(eventFile).replace(1000, 1, "~") << "checksum";
        QTest::newRow("a log that ends early") << bytesOf(eventFile).substr(0, 1000) << "before any graph";
        QTest::newRow("a typo") << "node {\n name: 'a'\n} }"s << "line 3";
        QTest::newRow("a name twice") << "node { name: 'a' } node { name: 'a' }"s << "same name";
        QTest::newRow("an LFS pointer") << "version https://git-lfs.github.com/spec/v1\n"s << "Git LFS";
        QTest::newRow("a web page") << "\n<!DOCTYPE html><title>404</title>"s << "HTML";
        QTest::newRow("TFLite") << "\x1c\0\0\0TFL3\x14\0"s << "TensorFlow Lite";
        QTest::newRow("HDF5") << "\x89HDF\r\n\x1a\n\0\0"s << "HDF5";
        QTest::newRow("ONNX") << "\x08\x07\x12\x07pytorch\x3a\x20\n\x1e\n\x01x"s << "ONNX";
        QTest::newRow("ONNX without a producer") << "\x08\x03\x12\x00\x3a\x20\n\x1e\n\x01x"s << "ONNX";
        QTest::newRow("gzip") << "\x1f\x8b\x08\0\0\0"s << "gzip";
        QTest::newRow("prose") << "\nDear reader, hello"s << "begins with \"Dear reader";
    }

    void badFilesAreNamedAsWhatTheyAre() {
        QFETCH(std::string, contents);
        QFETCH(QString, expected);
        VERIFY_ERROR(loadContents(contents), expected);
    }

    void aMissingFileGetsItsNeighbourSuggested() {
        write("model.pb", "");
        VERIFY_ERROR(load(scratch("modle.pb")), "'model.pb'");
    }

    void aFolderOpensItsOnlyModel() {
        VERIFY_ERROR(load(scratch("")), "no SavedModel");
        fs::copy(module, scratch("1"), fs::copy_options::recursive);
        QCOMPARE(load(scratch(""))->format, Format::SavedModel);
        fs::copy(module, scratch("2"), fs::copy_options::recursive);
        VERIFY_ERROR(load(scratch("")), "1, 2");
    }

    void anyPartOpensTheWholeSavedModel() {
        for (const char* part : {"", "/", "/saved_model.pb", "/variables", "/variables/variables", "/assets/words.txt",
                                 "/variables/variables.index", "/variables/variables.data-00000-of-00001"}) {
            const Snapshot model = load(twoTags + part);
            QCOMPARE(model->metaGraphs.size(), 2U);
            QVERIFY(model->stored->find("w") != nullptr);
        }
    }

    void aMetaGraphHasItsSignaturesAssetsAndVariables() {
        const Snapshot model = load(twoTags);
        const MetaGraph& graph = model->metaGraphs[0];
        QCOMPARE(model->metaGraphs[1].tags, (Names{"serve", "gpu"}));
        QCOMPARE(graph.signatures.at(0).inputs.at(1).tensorName, "x:0"s);
        QCOMPARE(graph.signatures.at(0).inputs.at(1).shape, (Shape{unknownSize, 2}));
        QCOMPARE(bytesOf(graph.assets.at(0).path), "red\ngreen\nblue\n"s);
        QCOMPARE(graph.initOps, Names{"init_all_tables"});
        QCOMPARE(graph.variableDefs.size(), 3U);
        QVERIFY(graph.variableDefs[0].trainable && graph.variableDefs[1].isResource);
    }

    void theObjectGraphSaysWhatIsTrainable() {
        QCOMPARE(load(module)->metaGraphs[0].trainableKeys, Names{"scale/.ATTRIBUTES/VARIABLE_VALUE"});
    }

    void aGraphAndItsCheckpointFindEachOther() {
        QVERIFY(load(meta)->stored->find("b") != nullptr);
        QCOMPARE(load(dataPath("graphs/training"))->graphBeside, meta);
        Progress progress;
        const Snapshot bare = loadContents(bytesOf(meta));
        QVERIFY(bare->stored == nullptr);
        QVERIFY(withCheckpoint(bare, twoTags, progress)->stored->find("b") != nullptr);
    }

    void constantsDecode_data() {
        QTest::addColumn<std::string>("tensor");
        QTest::addColumn<std::vector<double>>("expected");
        const std::string three = " tensor_shape { dim { size: 3 } } ";
        QTest::newRow("no values are zeros") << "dtype: DT_FLOAT" + three << std::vector{0.0, 0.0, 0.0};
        QTest::newRow("the last repeats") << "dtype: DT_INT8 int_val: [1, -2]" + three << std::vector{1.0, -2.0, -2.0};
        QTest::newRow("a surplus is ignored") << "dtype: DT_DOUBLE double_val: [4, 5]"s << std::vector{4.0};
        QTest::newRow("halves are bits") << "dtype: DT_HALF half_val: 0x3e00"s << std::vector{1.5};
        QTest::newRow("content wins") << "dtype: DT_UINT8 int_val: 1 tensor_content: 'a'"s << std::vector{97.0};
        QTest::newRow("any byte is true") << "dtype: DT_BOOL tensor_content: 'a'"s << std::vector{1.0};
    }

    void constantsDecode() {
        QFETCH(std::string, tensor);
        const Tensor value = nodeOf(loadContents(constantGraph(tensor)), "c").tensor("value")->read();
        std::vector<double> values;
        for (Index i = 0; i < value.count(); ++i) {
            values.push_back(value.toDouble(i));
        }
        QTEST(values, "expected");
    }

    void badConstantsFailOnlyWhenRead() {
        const auto sourceOf = [&](const std::string& tensor) {
            return nodeOf(loadContents(constantGraph(tensor)), "c").tensor("value");
        };
        VERIFY_ERROR(sourceOf("dtype: DT_FLOAT tensor_content: 'abc'")->read(),
                     "constant 'c': its tensor_content has 3");
        VERIFY_ERROR(sourceOf("dtype: DT_STRING tensor_content: '\\5ab'")->read(), "does not hold 1 strings");
        VERIFY_ERROR(sourceOf("dtype: 77")->read(), "cannot be read");
        const auto huge = sourceOf("dtype: DT_INT32 int_val: 7 tensor_shape { dim { size: 1000000000000000 } }");
        QCOMPARE(huge->readRange(Index{1} << 40, 2).toIndices(), (Indices{7, 7}));
        VERIFY_ERROR(huge->read(), "memory");
    }

    void aConstantIsInMemoryOnce() {
        const auto source = nodeOf(loadContents(constantGraph("dtype: DT_FLOAT float_val: 1")), "c").tensor("value");
        const Tensor first = source->read();
        QCOMPARE(source->read().bytes(), first.bytes());
    }

    void whatIsParticularToFilesIsNormalized() {
        const std::string node = R"(node { name: 'x' op: 'Placeholder' input: ['gone:1', '^x']
            attr { key: 'dtype' value { type: DT_FLOAT_REF } } attr { key: 'shape' value { shape {} } }
            attr { key: 'odd' value { shape { dim { size: -5 } } } } })";
        const Snapshot old = loadContents(node + "versions { producer: 21 }");
        QCOMPARE(nodeOf(old, "x").type("dtype"), DType::Float32);
        QCOMPARE(nodeOf(old, "x").shape("shape"), Shape::unknown());
        QVERIFY(std::holds_alternative<OpaqueAttribute>(*nodeOf(old, "x").findAttribute("odd")));
        QCOMPARE(nodeOf(old, "x").missingInputs, Names{"gone:1"});
        QCOMPARE(nodeOf(loadContents(node + "versions { producer: 22 }"), "x").shape("shape"), Shape{});
    }

    void aFunctionsInputsCountWithinTheirArgument() {
        const Snapshot model = loadContents(R"(
            meta_info_def { stripped_op_list { op { name: 'Declared'
                output_arg { name: 'many' number_attr: 'N' } output_arg { name: 'last' } } } }
            graph_def { library {
              function { signature { name: 'f' input_arg { name: 'x' } output_arg { name: 'a' } output_arg { name: 'b' } }
                node_def { name: 'split' op: 'StringSplit' }
                node_def { name: 'declared' op: 'Declared' attr { key: 'N' value { i: 3 } } }
                node_def { name: 'custom' op: 'Custom' }
                node_def { name: 'call' op: 'f' }
                node_def { name: 'use' op: 'NoOp' input: ['x', 'split:shape:0', 'declared:many:1', 'declared:last:0',
                                                          'custom:out:2', 'call:b:0', 'split:values:1', '^call'] }
                ret { key: 'a' value: 'x' } ret { key: 'b' value: 'split:values:0' } }
              function { signature { name: 'broken' output_arg { name: 'a' } } } } })");
        const FunctionLibrary& library = *model->metaGraphs[0].library;
        const Graph& body = *library.get("f").body;
        QCOMPARE(body.inputNames(body.find("use")),
                 (Names{"x", "split:2", "declared:1", "declared:3", "custom:2", "call:1", "split:values:1", "^call"}));
        QCOMPARE(body.tensorName(library.get("f").results.at(1)), "split:1"s);
        VERIFY_ERROR(library.get("broken"), "function 'broken': its result 'a'");
    }

    void damagedFilesOpenOrFailWithTheirName() {
        const std::string whole = bytesOf(module + "/saved_model.pb");
        std::mt19937 random(1);
        for (int i = 0; i < 200; ++i) {
            std::string bytes = whole.substr(0, i % 4 == 0 ? random() % whole.size() + 1 : whole.size());
            bytes[random() % bytes.size()] = static_cast<char>(random());
            const QString message = errorOf([&] {
                const Snapshot model = loadContents(bytes);
                for (const MetaGraph& graph : model->metaGraphs) {
                    for (const std::string& name : graph.library->names()) {
                        graph.library->get(name);
                    }
                }
            });
            QVERIFY2(message.isEmpty() || message.startsWith(folder_->path()), qPrintable(message));
        }
    }

    void textAndBackGivesTheSameBytes() {
        save(load(module), scratch("text/saved_model.pbtxt"));
        save(load(scratch("text")), scratch("binary"));
        save(load(module), scratch("direct"));
        QCOMPARE(load(scratch("text"))->description, "SavedModel (text)"s);
        QCOMPARE(bytesOf(scratch("binary/saved_model.pb")), bytesOf(scratch("direct/saved_model.pb")));
        QCOMPARE(bytesOf(scratch("binary/fingerprint.pb")), bytesOf(module + "/fingerprint.pb"));
    }

    void textFloatsKeepTheirBits() {
        const std::string floats = "\x00\x00\xc0\xff\xff\xff\x7f\x7f\x01\x00\x00\x00\x00\x00\x00\x80"s;
        const std::string tensor = "\x08\x01\x12\x04\x12\x02\x08\x04\x2a\x10" + floats;
        save(loadContents(tensor), scratch("t.pbtxt"));
        save(load(scratch("t.pbtxt")), scratch("t.pb"));
        QCOMPARE(bytesOf(scratch("t.pb")), tensor);
        VERIFY_ERROR(save(loadContents("\x08\x01\x12\x00\x2a\x04\x01\x00\xc0\x7f"s), scratch("nan.pbtxt")), "NaN");
    }

    void unknownFieldsAreKeptOrTheSaveIsRefused() {
        const std::string binary = "\n\x03w:0\xa0\x06\x07";
        save(loadContents(binary), scratch("v.pb"));
        QCOMPARE(bytesOf(scratch("v.pb")), binary);
        VERIFY_ERROR(save(loadContents(binary), scratch("v.pbtxt")), "unknown field 100");
        QVERIFY(!fs::exists(scratch("v.pbtxt")));

        const std::string text = "node { name: 'a'\n colour: 'red' }";
        save(loadContents(text), scratch("g.pbtxt"));
        QCOMPARE(bytesOf(scratch("g.pbtxt")), text);
        VERIFY_ERROR(save(loadContents(text), scratch("g.pb")), "'colour' on line 2");
    }

    void anUnknownEnumNameIsKeptLikeAnUnknownField() {
        const std::string text =
            "# DT_NEW's\nnode { name: 'DT_NEW' attr { key: 'T' value { list { type: [DT_NEW, DT_FLOAT, DT_X] } } } }";
        const Snapshot model = loadContents(text);
        const Node& node = (*model->metaGraphs[0].graph)[0];
        QCOMPARE(node.name, "DT_NEW");
        QCOMPARE(node.types("T")[1], DType::Float32);
        QVERIFY(sizeOf(node.types("T")[0]) == 0 && node.types("T")[0] != node.types("T")[2]);
        save(model, scratch("g.pbtxt"));
        QCOMPARE(bytesOf(scratch("g.pbtxt")), text);
        VERIFY_ERROR(save(model, scratch("g.pb")), "'DT_NEW' on line 2");
    }

    void aSavedModelSavesOntoItself() {
        save(load(twoTags), scratch("copy"));
        save(load(scratch("copy")), scratch("copy/saved_model.pbtxt"));
        const Snapshot model = load(scratch("copy"));
        QCOMPARE(model->description, "SavedModel (text)"s);
        QCOMPARE(model->stored->find("b")->source->read().toDouble(), 0.5);
        QCOMPARE(bytesOf(model->metaGraphs[0].assets.at(0).path), "red\ngreen\nblue\n"s);
    }

    void nothingOfAReplacedModelMisleads() {
        save(load(module), scratch("target"));
        save(loadContents("node { name: 'x' op: 'NoOp' }"), scratch("target"));
        const Snapshot model = load(scratch("target"));
        QCOMPARE(model->metaGraphs[0].tags, Names{"serve"});
        QVERIFY(model->stored == nullptr && !fs::exists(scratch("target/fingerprint.pb")));
    }

    void aMetaGraphTakesItsCheckpointAlong() {
        save(load(meta), scratch("copy.meta"));
        QCOMPARE(load(scratch("copy.meta"))->stored->find("b")->source->read().toDouble(), 0.5);
    }

    void whatATargetCannotHoldIsRefused() {
        VERIFY_ERROR(save(load(twoTags), scratch("m.meta")), "2 graphs");
        VERIFY_ERROR(save(load(dataPath("graphs/training")), scratch("m.meta")), "needs a graph");
        VERIFY_ERROR(save(load(dataPath("graphs/training")), scratch("m.pb")), "one tensor");
        VERIFY_ERROR(save(load(meta), scratch("m.onnx")), ".meta");
        QVERIFY(fs::is_empty(scratch("")));

        write("cut.index", "no index");
        VERIFY_ERROR(save(load(write("cut.meta", bytesOf(meta))), scratch("m.meta")), "would be lost");
    }

    void everyOfferedTypeCanBeSavedAndOpened() {
        for (const Snapshot& model : {load(meta), load(twoTags), loadContents("variable_name: 'w:0'")}) {
            for (const SaveType& type : saveTypes(*model)) {
                const QString message = errorOf([&] {
                    save(model, scratch("out" + type.extension));
                    load(scratch("out" + type.extension));
                });
                QCOMPARE(message, "");
            }
        }
        QCOMPARE(saveTypes(*load(meta)).front().extension, ".meta"s);
    }
};

QTEST_APPLESS_MAIN(OpenTest)
#include "open_test.moc"
