#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/formats/open.h"
#include "core/graph/inlining.h"
#include "core/ops/building.h"
#include "core/ops/builtin_ops.h"
#include "core/ops/text/hashes.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/tensors.h"

#include <QTemporaryFile>

using namespace tensorscope;

/// Answers of TensorFlow, and refusals, that random cases reach too seldom to guard, or not at all.
class CornersTest : public QObject {
    Q_OBJECT

private slots:
    void truncatingToBFloat16RoundsOnlyFloat64() {
        TestGraph g;
        const Attributes truncate{{"DstT", DType::BFloat16}, {"Truncate", true}};
        const Operation fromFloat = g.add("Cast", {g.scalar(89.426F)}, truncate);
        const Operation fromDouble = g.add("Cast", {g.scalar(89.426)}, truncate);
        QCOMPARE(g.fetch(fromFloat).toDouble(), 89.0);
        QCOMPARE(g.fetch(fromDouble).toDouble(), 89.5);
    }

    void aSaturatedSeluHasNoSlopeIn16Bits() {
        for (const DType dtype : {DType::BFloat16, DType::Float16}) {
            TestGraph g;
            const Operation saturated = g.add("Selu", {g.add("Cast", {g.scalar(-30.F)}, {{"DstT", dtype}})});
            const Operation gradient = g.add("Cast", {g.scalar(1000.F)}, {{"DstT", dtype}});
            QCOMPARE(g.fetch(g.add("SeluGrad", {gradient, saturated})).toDouble(), 0.0);
        }
    }

    void manyShortOneHotRowsEqualFewLongOnes() {
        TestGraph g;
        Indices labels = countingIndices(50);
        std::ranges::transform(labels, labels.begin(), [](Index label) { return label * 3 % 7 - 1; });
        const auto oneHot = [&](Index axis) {
            return g.add("OneHot", {g.constant(Tensor::vector(labels)), g.scalar(4), g.scalar(5.F), g.scalar(2.F)},
                         {{"axis", axis}});
        };
        const Operation rows = oneHot(-1);
        const Operation columns = g.add("Transpose", {oneHot(0), g.constant(Tensor::vector<Index>({1, 0}))});
        QVERIFY(identical(g.fetch(rows), g.fetch(columns)));
    }

    void stitchingLeavesZerosInTheGaps() {
        TestGraph g;
        const std::array rows{g.constant(Tensor::vector<std::int32_t>({3, 1})).asOutput()};
        const std::array values{g.constant(Tensor::vector<float>({7, 8})).asOutput()};
        const Operation merged = g.op("DynamicStitch").addInputList(rows).addInputList(values).build();
        QVERIFY(identical(g.fetch(merged), Tensor::vector<float>({0, 8, 0, 7})));
    }

    void aStrayPartitionIsNamed() {
        TestGraph g;
        const Operation numbers = g.constant(Tensor::vector<std::int32_t>({1, 0, 2, -1}));
        const Operation parts = g.add("DynamicPartition", {numbers, numbers}, {{"num_partitions", Index{2}}});
        VERIFY_ERROR(g.fetch(parts.output(0)), "partition 2, at position 2, is not in [0, 2)");
    }

    void aLongRangeRoundsEachProduct() {
        TestGraph g;
        const Operation integers = g.add("Range", {g.scalar(0), g.scalar(50001), g.scalar(1)});
        const Tensor reals = g.fetch(g.add("Range", {g.scalar(0.3F), g.scalar(7000.F), g.scalar(0.137F)}));
        QCOMPARE(reals.count(), 51093);
        std::vector<float> expected;
        for (Index i = 0; i < reals.count(); ++i) {
            const volatile float product = static_cast<float>(i) * 0.137F;
            expected.push_back(0.3F + product);
        }
        QVERIFY(identical(reals, Tensor::vector(expected)));
        QVERIFY(identical(g.fetch(integers), counting(DType::Int32, {50001})));
    }

    void eachChannelIsQuantizedInItsOwnRange_data() {
        QTest::addColumn<int>("axis");
        QTest::newRow("long runs") << 0;
        QTest::newRow("short runs") << 1;
        QTest::newRow("the last axis") << 2;
    }

    void eachChannelIsQuantizedInItsOwnRange() {
        QFETCH(int, axis);
        const Shape shape{7, 53, 131};
        std::vector<float> maxes;
        for (Index channel = 0; channel < shape[axis]; ++channel) {
            maxes.push_back(static_cast<float>(255 << channel % 5));
        }
        std::vector<float> values;
        Indices expected;
        for (Index i = 0; i < shape.count(); ++i) {
            const float step = maxes[i / shape.count(axis + 1, 3) % shape[axis]] / 255;
            values.push_back(i % 97 == 0 ? NAN : (static_cast<float>(i % 300) - 20.5F) * step);
            expected.push_back(i % 97 == 0 ? 0 : std::clamp<Index>(i % 300 - 20, 0, 255));
        }
        TestGraph g;
        const Operation codes =
            g.add("QuantizeV2",
                  {g.constant(Tensor::of(shape, values)), g.constant(Tensor::zeros(DType::Float32, {shape[axis]})),
                   g.constant(Tensor::vector(maxes))},
                  {{"T", DType::QUInt8}, {"axis", Index{axis}}});
        QVERIFY(g.fetch(codes.output(0)).toIndices() == expected);
    }

    void aLargeSparseTensorIsPlacedAndItsFirstFaultNamed() {
        constexpr Index count = 50000;
        Indices indices = countingIndices(count);
        const Tensor values = counting(DType::Int32, {count});
        const auto dense = [&] {
            TestGraph g;
            return g.fetch(
                g.add("SparseToDense", {g.constant(Tensor::vector(indices)), g.constant(Tensor::vector<Index>({count})),
                                        g.constant(values), g.scalar(-1)}));
        };
        QVERIFY(identical(dense(), values));
        indices[24000] = indices[25001] = indices[49000] = 7;
        VERIFY_ERROR(dense(), "at position 24000, is repeated or out of order");
    }

    void manyRaggedRowsAreCountedGatheredAndIndexed() {
        Indices lengths;
        Indices reversed;
        Indices coordinates;
        Indices gathered;
        constexpr Index rows = 9000;
        for (Index row = 0; row < rows; ++row) {
            lengths.push_back(row % 7);
            reversed.push_back(rows - 1 - row);
            for (Index column = 0; column < lengths.back(); ++column) {
                coordinates.insert(coordinates.end(), {row, column});
            }
            std::ranges::copy(countingIndices(reversed.back() % 7), std::back_inserter(gathered));
        }
        TestGraph g;
        const Operation ragged =
            g.add("RaggedRange", {g.scalar(Index{0}), g.constant(Tensor::vector(lengths)), g.scalar(Index{1})});
        const std::array splits{ragged.output(0)};
        const Operation sparse = g.op("RaggedTensorToSparse").addInputList(splits).addInput(ragged.output(1)).build();
        const Operation order = g.constant(Tensor::vector(reversed));
        const Operation picked = g.op("RaggedGather")
                                     .addInputList(splits)
                                     .addInput(ragged.output(1))
                                     .addInput(order.asOutput())
                                     .set("OUTPUT_RAGGED_RANK", Index{1})
                                     .build();
        QVERIFY(g.fetch(sparse.output(0)).toIndices() == coordinates);
        QVERIFY(g.fetch(picked.output(1)).toIndices() == gathered);
    }

    void aSparseSumPairsRepeatedAndUnorderedIndicesInTurn() {
        TestGraph g;
        const Operation a = g.constant(Tensor::of<Index>({3, 1}, {1, 1, 0}));
        const Operation b = g.constant(Tensor::of<Index>({2, 1}, {1, 2}));
        const Operation shape = g.constant(Tensor::vector<Index>({3}));
        const Operation sum = g.add("SparseAdd", {a, g.constant(Tensor::vector<float>({1, 2, 3})), shape, b,
                                                  g.constant(Tensor::vector<float>({10, 20})), shape, g.scalar(0.F)});
        const Operation gradients = g.add("SparseAddGrad", {sum.output(1), a, b, sum.output(0)});
        QCOMPARE(g.fetch(sum.output(0)).toIndices(), (Indices{1, 1, 0, 2}));
        QVERIFY(identical(g.fetch(sum.output(1)), Tensor::vector<float>({11, 2, 3, 20})));
        QVERIFY(identical(g.fetch(gradients.output(0)), Tensor::vector<float>({11, 2, 3})));
        QVERIFY(identical(g.fetch(gradients.output(1)), Tensor::vector<float>({11, 20})));
    }

    void anExampleMaySpellItsNumbersInAnyWay() {
        using namespace std::string_literals;
        const auto field = [](int number, const std::string& bytes) {
            return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(bytes.size())} + bytes;
        };
        const auto example = [&](int kind, const std::string& list) {
            return field(1, field(1, field(1, "x") + field(2, field(kind, list))));
        };
        const auto parsed = [](const std::string& record, DType dtype) {
            TestGraph g;
            const Operation parse = g.op("ParseSingleExample")
                                        .addInput(g.scalar(record))
                                        .addInputList({})
                                        .set("num_sparse", Index{1})
                                        .set("sparse_keys", std::vector{"x"s})
                                        .set("sparse_types", std::vector{dtype})
                                        .set("dense_keys", std::vector<std::string>())
                                        .set("dense_shapes", std::vector<Shape>())
                                        .build();
            return g.fetch(Output{parse.asOutput().node, 1});
        };
        const std::string packedThenSingle = example(3, field(1, "\x05\xac\x02") + "\x08\x07");
        QCOMPARE(parsed(packedThenSingle, DType::Int64).toIndices(), Indices({5, 300, 7}));
        QCOMPARE(parsed(packedThenSingle + example(3, "\x08\x09"), DType::Int64).toIndices(), Indices{9});
        QCOMPARE(parsed(example(2, "\x0d\0\0\x80\x3f"s), DType::Float32).toDouble(), 1.0);
        VERIFY_ERROR(parsed(example(3, field(1, "\x05\xac")), DType::Int64), "damaged");
        VERIFY_ERROR(parsed(example(2, field(1, "abcde")), DType::Float32), "damaged");
        VERIFY_ERROR(parsed(packedThenSingle.substr(0, 9), DType::Int64), "cannot be parsed as an example");
    }

    void utf16KeepsALoneSurrogateWhenErrorsAreIgnored() {
        TestGraph g;
        const Operation text =
            g.add("UnicodeEncode",
                  {g.constant(Tensor::vector<std::int32_t>({0xD800})), g.constant(Tensor::vector<Index>({0, 1}))},
                  {{"output_encoding", std::string("UTF-16-BE")}, {"errors", std::string("ignore")}});
        QCOMPARE(g.fetch(text).only<std::string>(), std::string("\xd8\0", 2));
    }

    void aNegativeLengthFromTheEndIsRefusedInCharacters() {
        TestGraph g;
        const Operation part =
            g.add("Substr", {g.constant(Tensor::vector<std::string>({"abcdefg"})), g.scalar(-5), g.scalar(-1)},
                  {{"unit", std::string("UTF8_CHAR")}});
        VERIFY_ERROR(g.fetch(part), "cannot both be negative");
    }

    void manyStringsEachGetTheirOwnPart() {
        constexpr Index rows = 5000;
        std::vector<std::string> texts;
        std::vector<std::string> parts;
        for (Index i = 0; i < 2 * rows; ++i) {
            texts.push_back(std::to_string(i) + " is a number in a long string");
            parts.push_back(i % 2 == 0 ? texts.back().substr(1, 20) : "str");
        }
        TestGraph g;
        const Operation cut = g.add(
            "Substr", {g.constant(Tensor::of({rows, 2}, texts)), g.constant(Tensor::vector<std::int32_t>({1, -6})),
                       g.constant(Tensor::vector<std::int32_t>({20, 3}))});
        QVERIFY(identical(g.fetch(cut), Tensor::of({rows, 2}, parts)));
    }

    void aCancelledJobStillFreesItsStrings() {
        Progress progress;
        const CancelScope scope(progress);
        Tensor strings = Tensor::vector(std::vector<std::string>(20000, "too long to lie in the string itself"));
        progress.cancel();
        strings = Tensor();
        QVERIFY_THROWS_EXCEPTION(Cancelled, checkCancelled());
    }

    void bucketsAreRemainders() {
        constexpr std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
        for (const std::uint64_t count : std::array<std::uint64_t, 6>{1, 2, 3, 1000, most / 4 + 1, most / 2}) {
            for (const std::uint64_t hash : {count - 1, count, 2 * count, most / count * count, most - 1, most}) {
                QCOMPARE(Buckets(count).of(hash), static_cast<Index>(hash % count));
            }
        }
    }

    void suppressionLooksPastAnyNumberOfOverlappingBoxes() {
        constexpr Index count = 700;
        std::vector<float> corners;
        std::vector<float> scores;
        for (Index box = 0; box < count; ++box) {
            corners.insert(corners.end(), {0, 0, 1, box < 2 ? 0.1F : 1});
            scores.push_back(box == 1 ? NAN : static_cast<float>(box));
        }
        const auto chosenAbove = [&](float threshold) {
            TestGraph g;
            const Operation chosen =
                g.add("CombinedNonMaxSuppression",
                      {g.constant(Tensor::of({1, count, 1, 4}, corners)), g.constant(Tensor::of({1, count, 1}, scores)),
                       g.scalar(2), g.scalar(2), g.scalar(0.5F), g.scalar(threshold)});
            return g.fetch(chosen.output(3)).toIndex();
        };
        QCOMPARE(chosenAbove(-1), 2);
        QCOMPARE(chosenAbove(0), 1);
    }

    void anEmptyBoolTensorIsFormattedAsNothing() {
        TestGraph g;
        const Operation text =
            g.add("StringFormat", {g.constant(Tensor(DType::Bool, {2, 0}))}, {{"template", std::string("<%s>")}});
        QCOMPARE(g.fetch(text).only<std::string>(), "<>");
    }

    void aCompressedStringThatIsCutShortIsRefused() {
        TestGraph g;
        const Operation text = g.add("DecodeCompressed", {g.scalar(std::string("\x78\x9c\x4b\x04"))},
                                     {{"compression_type", std::string("ZLIB")}});
        VERIFY_ERROR(g.fetch(text), "cut short");
    }

    void aWindowIgnoresAttributesThatItsOpLacks() {
        TestGraph g;
        const Tensor x = counting(DType::Float32, {1, 2, 2, 3});
        const Indices ones(4, 1);
        const Attributes window{{"strides", ones}, {"padding", std::string("VALID")}};
        const Operation patches =
            g.add("ExtractImagePatches", {g.constant(x)},
                  window.with("ksizes", ones).with("rates", ones).with("data_format", std::string("NCHW")));
        const Operation maxima =
            g.add("MaxPool", {g.constant(x)},
                  window.with("ksize", Indices{1, 2, 2, 1}).with("dilations", Indices{1, 2, 2, 1}));
        QVERIFY(identical(g.fetch(patches), x));
        QVERIFY(identical(g.fetch(maxima), x.part(9, {1, 1, 1, 3})));
    }

    /// Step by step, this would take days.
    void anEmptyBatchHasNoGradientHoweverLongItIs() {
        constexpr Index steps = Index{1} << 40;
        TestGraph g;
        std::vector<Operand> inputs{g.scalar(steps)};
        for (const Shape& shape : std::vector<Shape>{{steps, 0, 1}, {0, 1}, {0, 1}, {2, 4}, {1}, {1}, {1}, {4}}) {
            inputs.emplace_back(g.constant(Tensor::zeros(DType::Float32, shape)));
        }
        const Operand sequence = inputs[1];
        inputs.insert(inputs.end(), 9, sequence);
        const Operation gradients = g.add("BlockLSTMGrad", inputs, {{"use_peephole", false}});
        QVERIFY(identical(g.fetch(gradients.output(3)), Tensor::zeros(DType::Float32, {2, 4})));
    }

    void windowsThatFitNoVolumeAreRefused() {
        const auto pool = [](std::string_view op, std::size_t inputs, const Indices& sizes, const Indices& strides) {
            TestGraph g;
            const std::vector<Operand> volumes(inputs, g.constant(counting(DType::Float32, {1, 2, 2, 2, 1})));
            g.fetch(g.add(op, volumes, {{"ksize", sizes}, {"strides", strides}, {"padding", std::string("SAME")}}));
        };
        const Indices ofChannels{1, 1, 1, 2};
        const Indices huge{1, Index{1} << 31, Index{1} << 30, 1, 1};
        VERIFY_ERROR(pool("MaxPool3D", 1, ofChannels, ofChannels), "must have 5 entries");
        VERIFY_ERROR(pool("MaxPool3DGrad", 3, huge, Indices(5, 1)), "too many elements");
    }

    void aTemplateRunsWithEachCallersValues() {
        QTemporaryFile file;
        QVERIFY(file.open());
        file.write(R"(
            node { name: 'real' op: 'Const'
                   attr { key: 'value' value { tensor { dtype: DT_FLOAT float_val: -2.5 } } } }
            node { name: 'byName' op: 'Outer' input: 'real' attr { key: 'U' value { type: DT_FLOAT } } }
            node { name: 'byDefault' op: 'Convert' input: 'real' attr { key: 'T' value { type: DT_FLOAT } } }
            node { name: 'branch' op: 'If' input: ['real', 'byName']
                   attr { key: 'Tin' value { list { type: DT_INT32 } } }
                   attr { key: 'Tout' value { list { type: DT_DOUBLE } } }
                   attr { key: 'then_branch' value { func { name: 'Convert'
                                                            attr { key: 'T' value { type: DT_INT32 } } } } }
                   attr { key: 'else_branch' value { func { name: 'Convert' } } } }
            node { name: 'unbound' op: 'Convert' input: 'real' }
            library {
              function { signature { name: 'Convert' input_arg { name: 'x' type_attr: 'T' }
                                     output_arg { name: 'y' type_attr: 'To' } attr { name: 'T' type: 'type' }
                                     attr { name: 'To' type: 'type' default_value { type: DT_DOUBLE } } }
                         node_def { name: 'y' op: 'Cast' input: 'x' attr { key: 'SrcT' value { placeholder: 'T' } }
                                    attr { key: 'DstT' value { placeholder: 'To' } } }
                         ret { key: 'y' value: 'y:y:0' } }
              function { signature { name: 'Outer' input_arg { name: 'x' type_attr: 'U' }
                                     output_arg { name: 'y' type: DT_INT32 } attr { name: 'U' type: 'type' } }
                         node_def { name: 'inner' op: 'Convert' input: 'x' attr { key: 'T' value { placeholder: 'U' } }
                                    attr { key: 'To' value { type: DT_INT32 } } }
                         ret { key: 'y' value: 'inner:y:0' } } })");
        file.close();
        Progress progress;
        const Snapshot model = openModel(file.fileName().toStdString(), progress);
        const MetaGraph& stored = model->metaGraphs.at(0);
        Engine engine(inlineCalls(stored.graph, *stored.library, builtinOps()), stored.library);
        State state;
        const auto fetch = [&](std::string_view name) {
            return engine.run({.fetches = {stored.graph->findTensor(name).value()}}, state, progress)[0];
        };
        QCOMPARE(fetch("byName").only<std::int32_t>(), -2);
        QCOMPARE(fetch("byDefault").only<double>(), -2.5);
        QCOMPARE(fetch("branch").only<double>(), -2.0);
        VERIFY_ERROR(fetch("unbound"), "gives no value for 'T'");
    }
};

QTEST_GUILESS_MAIN(CornersTest)
#include "corners_test.moc"
