#include "core/analysis/comparison.h"
#include "core/base/progress.h"
#include "core/base/result.h"
#include "core/formats/open.h"
#include "core/model/session.h"
#include "core/model/tracing.h"
#include "tests/support/checks.h"

#include <QDir>

using namespace tensorscope;

namespace {

/// A MetaGraph as tests/oracle/differential.py writes it.
class RecordedCase {
public:
    RecordedCase(const Snapshot& family, int index)
        : network_(std::make_shared<Network>(family, family->metaGraphs[index])) {}

    bool isRefused() const { return static_cast<bool>(constant("refused")); }

    Job job() const {
        Job job;
        for (const Node& node : network_->graph().nodes()) {
            if (const Tensor value = constant("fed/" + node.name)) {
                job.inputs.push_back({network_->asInput(network_->findTensor(node.name)), value});
            }
        }
        for (const auto& [name, entries] : network_->metaGraph().collections) {
            for (const std::string& entry : entries) {
                name == "targets" ? job.targets.push_back(network_->findNode(entry))
                                  : job.fetches.push_back(network_->findTensor(entry));
            }
        }
        return job;
    }

    Result<Tensors> run(const Job& job) const {
        Progress progress;
        return attempt([&] { return Session(network_).run(job, progress); });
    }

    /// What is wrong with the value of a fetch, or with what inference says about it.
    std::string mismatch(const Job& job, std::size_t fetch, const Tensor& actual) const {
        const Tensor expected = constant(fmt::format("expected/{}", fetch));
        const Tolerance tolerance = toleranceFor(expected.dtype());
        if (std::string text = describeMismatch(actual, expected, tolerance); !text.empty()) {
            return text;
        }
        const NodeFacts& facts = network_->facts()[job.fetches[fetch].node];
        if (!facts.problem.empty()) {
            return "inference finds a problem: " + facts.problem;
        }
        const Fact& fact = facts.outputs.at(job.fetches[fetch].index);
        if (!compatible(fact.shape, expected.shape()) || fact.dtype != expected.dtype()) {
            return fmt::format("inferred {} {}, but it is {} {}", fact.dtype, fact.shape, expected.dtype(),
                               expected.shape());
        }
        const std::string text = fact.value && !fact.isPartial ? describeMismatch(fact.value, expected, tolerance) : "";
        return text.empty() ? text : "its inferred value: " + text;
    }

    std::string nameOf(Output tensor) const { return network_->graph().tensorName(tensor); }

private:
    Tensor constant(const std::string& name) const {
        const NodeId id = network_->graph().find(name);
        return id == noNode ? Tensor() : constantOf(network_->graph()[id])->read();
    }

    Tolerance toleranceFor(DType dtype) const {
        if (const Tensor stated = constant("tolerance")) {
            return {stated.toDouble(0), stated.toDouble(1), stated.toDouble(2) != 0};
        }
        const double slack = dtype == DType::BFloat16                                ? 3e-2
                             : dtype == DType::Float16                               ? 4e-3
                             : dtype == DType::Float64 || dtype == DType::Complex128 ? 1e-9
                                                                                     : 1e-5;
        return {slack, slack};
    }

    NetworkPointer network_;
};

}  // namespace

/// Checks the recorded cases, or the fresh ones in the folder that ORACLE_CASES names.
class OracleTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        const QDir folder(qEnvironmentVariable("ORACLE_CASES", QString::fromStdString(dataPath("ops"))));
        Progress progress;
        for (const QFileInfo& file : folder.entryInfoList({"*.pb"})) {
            families_.push_back(openModel(file.filePath().toStdString(), progress));
        }
        QVERIFY(!families_.empty());
    }

    void agrees_data() {
        QTest::addColumn<int>("family");
        QTest::addColumn<int>("index");
        for (int family = 0; family < std::ssize(families_); ++family) {
            const std::vector<MetaGraph>& cases = families_[family]->metaGraphs;
            for (int index = 0; index < std::ssize(cases); ++index) {
                QTest::newRow(cases[index].tags.at(0).c_str()) << family << index;
            }
        }
    }

    void agrees() {
        QFETCH(int, family);
        QFETCH(int, index);
        const RecordedCase recorded(families_[family], index);
        const Result<Job> job = attempt([&] { return recorded.job(); });
        QVERIFY2(job, job ? "" : job.error().message.c_str());
        const Result<Tensors> results = recorded.run(*job);
        if (recorded.isRefused()) {
            QVERIFY2(!results, "TensorFlow refuses this case");
            return;
        }
        QVERIFY2(results, results ? "" : results.error().message.c_str());
        for (std::size_t i = 0; i < results->size(); ++i) {
            const std::string mismatch = recorded.mismatch(*job, i, (*results)[i]);
            QVERIFY2(mismatch.empty(), (recorded.nameOf(job->fetches[i]) + ": " + mismatch).c_str());
        }
    }

private:
    std::vector<Snapshot> families_;
};

QTEST_GUILESS_MAIN(OracleTest)
#include "oracle_test.moc"
