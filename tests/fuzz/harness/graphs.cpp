// The targets that take a graph: one looks at it in every way, and the other runs it.
#include "core/analysis/diagram/diagram.h"
#include "core/analysis/problems.h"
#include "core/analysis/summary.h"
#include "core/base/input_file.h"
#include "core/base/paths.h"
#include "core/base/progress.h"
#include "core/formats/bytes.h"
#include "core/formats/crc32c.h"
#include "core/formats/example_input.h"
#include "core/formats/open.h"
#include "core/formats/save.h"
#include "core/model/graph_view.h"
#include "core/model/initializer_text.h"
#include "core/model/input_values.h"
#include "core/model/session.h"
#include "core/model/tensor_rows.h"
#include "core/model/tracing.h"
#include "core/tensor/value_text.h"
#include "proto/graph.pb.h"
#include "tests/fuzz/harness/files.h"
#include "tests/fuzz/harness/targets.h"
#include "tests/support/checks.h"

namespace tensorscope::fuzz {
namespace {

/// Each recorded case in a file of tests/data/ops, without its expected values.
std::vector<tensorflow::LazyMetaGraph> casesIn(const std::string& path) {
    tensorflow::LazySavedModel family;
    family.ParseFromString(InputFile(path).readAll());
    for (tensorflow::LazyMetaGraph& recorded : *family.mutable_meta_graphs()) {
        auto& nodes = *recorded.mutable_graph_def()->mutable_node();
        for (int i = nodes.size() - 1; i >= 0; --i) {
            if (nodes[i].name().starts_with("expected/") || nodes[i].name() == "tolerance") {
                nodes.DeleteSubrange(i, 1);
            }
        }
    }
    return {family.meta_graphs().begin(), family.meta_graphs().end()};
}

std::vector<std::string> runSeeds() {
    std::vector<std::string> seeds;
    for (const std::string& path : pathsIn(dataPath("ops"))) {
        for (const tensorflow::LazyMetaGraph& recorded : casesIn(path)) {
            seeds.push_back(recorded.SerializeAsString());
        }
    }
    return seeds;
}

/// A constant named "fed/NAME" is the value for NAME, and the collections list the targets and the fetches.
Job recordedJob(const Network& network) {
    Job job{.allowDeadFetches = true};
    for (const Node& node : network.graph().nodes()) {
        if (const TensorSourcePointer value = constantOf(node); value && node.name.starts_with("fed/")) {
            job.inputs.push_back({network.asInput(network.findTensor(node.name.substr(4))), value->read()});
        }
    }
    for (const auto& [name, entries] : network.metaGraph().collections) {
        for (const std::string& entry : entries) {
            name == "targets" ? job.targets.push_back(network.findNode(entry))
                              : job.fetches.push_back(network.findTensor(entry));
        }
    }
    return job;
}

void run(std::string_view input, Progress& progress) {
    const auto network = std::make_shared<Network>(openModel(emptyFolder().write("input", input), progress));
    tolerate([&] { network->facts(); });
    Job job = recordedJob(*network);
    job.optimize = input.size() % 4 != 0;
    Session session(network);
    for (const Tensor& result : session.run(job, progress)) {
        if (result) {
            tensorText(result, 4);
        }
    }
}

std::string withChecksum(std::string_view bytes) {
    return std::string(bytes) + bytesOfInteger(Crc32c().add(bytes).masked());
}

/// Any other file than an event file stays as it is.
std::string withRecordsRepaired(std::string_view input) {
    constexpr std::size_t lengthSize = 8;
    constexpr std::size_t checksumSize = 4;
    std::string repaired;
    while (input.size() >= lengthSize + 2 * checksumSize) {
        const auto length = readLittleEndian<std::size_t>(input, 0);
        if (length > input.size() - lengthSize - 2 * checksumSize) {
            break;
        }
        repaired += withChecksum(input.substr(0, lengthSize));
        repaired += withChecksum(input.substr(lengthSize + checksumSize, length));
        input.remove_prefix(lengthSize + length + 2 * checksumSize);
    }
    return repaired.append(input);
}

std::string eventFileOf(std::string_view graph) {
    const auto record = [](const std::string& event) {
        return withChecksum(bytesOfInteger(event.size())) + withChecksum(event);
    };
    // A node's `device` has the field number of an event's graph, and its `input` that of the file's version.
    tensorflow::NodeDef version;
    version.add_input("brain.Event:2");
    tensorflow::NodeDef logged;
    logged.set_device(std::string(graph));
    return record(version.SerializeAsString()) + record(logged.SerializeAsString());
}

std::vector<std::string> graphFileSeeds() {
    std::vector<std::string> seeds{
        fixture("graphs/logs/events.out.tfevents.1.host"),
        "variable_name: 'v:0' initializer_name: 'v/Assign' save_slice_info_def { full_shape: 4 var_shape: 2 }",
        "dtype: DT_HALF tensor_shape { dim { size: 3 } } half_val: 1 # a comment\n",
    };
    Progress progress;
    const auto addWithText = [&](const std::string& binary) {
        seeds.push_back(binary);
        tolerate([&] { seeds.push_back(savedAs(*openModel(emptyFolder().write("g", binary), progress), "g.pbtxt")); });
    };
    for (const std::string_view file : {"graphs/module/saved_model.pb", "graphs/two_tags/saved_model.pb",
                                        "models/blocked_init/saved_model.pb", "models/mutable_table/saved_model.pb"}) {
        addWithText(fixture(file));
        seeds.push_back(casesIn(dataPath(file)).front().SerializeAsString());
    }
    for (const std::string_view file : {"graphs/training/model.ckpt.meta", "models/initializers.meta",
                                        "models/initializers.pb", "models/partitioned.meta", "models/trainer.meta"}) {
        addWithText(fixture(file));
    }
    for (const std::string_view family : {"ops/control.pb", "ops/state.pb", "ops/text.pb", "ops/nn.pb"}) {
        const std::vector<tensorflow::LazyMetaGraph> cases = casesIn(dataPath(family));
        for (std::size_t i = 0; i < cases.size(); i += 16) {
            addWithText(cases[i].SerializeAsString());
            seeds.push_back(eventFileOf(cases[i].graph_def().SerializeAsString()));
        }
    }
    return seeds;
}

/// The tensors of all the fixtures' checkpoints, so that each graph finds its own.
TensorStorePointer everyCheckpoint() {
    std::map<std::string, StoredTensor> byName;
    Progress progress;
    for (const std::string_view path : {"graphs/module", "graphs/two_tags", "graphs/training", "models/mutable_table",
                                        "models/partitioned", "models/trainer"}) {
        const Snapshot model = openModel(dataPath(path), progress);
        for (const StoredTensor& tensor : model->stored->tensors()) {
            byName.emplace(tensor.name, tensor);
        }
    }
    std::vector<StoredTensor> tensors;
    for (const auto& [name, tensor] : byName) {
        tensors.push_back(tensor);
    }
    return std::make_shared<TensorStore>("fixtures", std::move(tensors));
}

void layOut(const Graph& graph, Progress& progress) {
    std::vector<DrawnOp> ops;
    for (const NodeId id : dependencyOrder(graph.nodes(), allNodes(graph))) {
        ops.push_back({id, graph[id].name, graph[id].inputs});
        for (const Attribute& attribute : graph[id].attributes.all()) {
            attributeText(attribute.value);
        }
    }
    const Hierarchy hierarchy(graph, ops);
    arrange(hierarchy, hierarchy.openAtFirst(), [](const Box& /*box*/) { return Extent{80, 30}; }, progress);
}

void inspect(const NetworkPointer& network, Progress& progress) {
    const EntryPoint& entry = network->entryPoints().front();
    tolerate([&] { summarize(*network, entry); });
    tolerate([&] { layOut(network->graph(), progress); });
    tolerate([&] { findProblems(*network->model(), network.get(), progress); });
    tolerate([&] { tensorRows(*network->model(), network.get()); });
    for (const Variable& variable : network->variables()) {
        initializerText(network->graph(), variable);
    }
    for (const auto& [tensor, form] : exampleFormsOf(network->graph())) {
        tolerate([&] { form.filledIn({}, network->asInput(tensor)); });
    }
    Job job{.fetches = tensorsOf(entry.outputs)};
    for (const Endpoint& input : entry.inputs) {
        job.inputs.push_back({input, filledTensor(Fill::Ones, input.dtype, suggestedShape(input))});
    }
    Session session(network);
    tolerate([&] { session.initialize(progress); });
    session.restore();
    tolerate([&] { session.run(job, progress); });
}

void useGraphFile(std::string_view input, Progress& progress) {
    static const TensorStorePointer checkpoint = everyCheckpoint();
    const ScratchFolder& folder = emptyFolder();
    const Snapshot opened = openModel(folder.write("input", withRecordsRepaired(input)), progress);
    tolerate([&] { saveModel(*opened, folder.path(input.size() % 4 == 0 ? "copy.pbtxt" : "copy.pb"), progress); });
    if (const MetaGraph* shown = defaultMetaGraph(*opened)) {
        const auto model = std::make_shared<Model>(*opened);
        model->stored = checkpoint;
        inspect(std::make_shared<Network>(model, model->metaGraphs[shown - opened->metaGraphs.data()]), progress);
    } else if (opened->stored) {
        for (const StoredTensor& tensor : opened->stored->tensors()) {
            readEveryWay(*tensor.source, progress);
        }
    }
}

}  // namespace

Target graphFilesTarget() {
    return {"graph_files", graphFileSeeds, useGraphFile, 50};
}

Target runsTarget() {
    return {"runs", runSeeds, run, 100};
}

}  // namespace tensorscope::fuzz
