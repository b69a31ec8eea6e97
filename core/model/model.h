#pragma once

#include "core/graph/function.h"
#include "core/model/tensor_store.h"
#include "core/model/variable_def.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tensorscope {

class InputFile;

struct SignatureTensor {
    std::string name;
    /// The tensor's name in the graph. A sparse or ragged one is listed as its dense components.
    std::string tensorName;
    DType dtype = DType::Invalid;
    Shape shape = Shape::unknown();
};

struct Signature {
    std::string key;
    std::string method;
    /// Sorted by name.
    std::vector<SignatureTensor> inputs;
    std::vector<SignatureTensor> outputs;
};

struct Collection {
    std::string name;
    /// Each entry as one line: a node's name, a variable's name, a number, or a count of bytes.
    std::vector<std::string> entries;
};

struct Asset {
    /// The tensor to feed with `path` when the init ops run.
    std::string tensorName;
    std::string fileName;
    std::string path;
    /// Held open, as a checkpoint is, so that a file that takes its place is never mixed with this model. Null if it
    /// could not be opened, or lies outside the model's folder.
    std::shared_ptr<const InputFile> file = nullptr;
};

/// A graph with all that a file says about it. A bare GraphDef has only the graph, library and versions.
struct MetaGraph {
    std::vector<std::string> tags;
    GraphPointer graph;
    /// Never null.
    std::shared_ptr<const FunctionLibrary> library;
    /// Sorted by key, without the init op's.
    std::vector<Signature> signatures;
    std::vector<Collection> collections;
    /// Each variable once, from all the collections that list it.
    std::vector<VariableDef> variableDefs;
    /// Checkpoint keys of the variables that a TF2 object graph marks as trainable.
    std::vector<std::string> trainableKeys;
    std::vector<Asset> assets;
    /// Ops to run after restoring: a SavedModel's init op, else the table initializers.
    std::vector<std::string> initOps;
    /// The saver's restore op; empty without a saver.
    std::string restoreOp;
    int producerVersion = 0;
    std::string tensorflowVersion;
};

enum class Format { SavedModel, MetaGraph, Graph, Checkpoint, VariableDef, Tensors };

/// What a reader keeps so that a writer loses nothing. Only core/formats looks inside.
struct Original {
    virtual ~Original() = default;
};

/// Everything that one opened file stands for.
struct Model {
    /// The file, folder or checkpoint prefix that was found, which may differ from what the user named.
    std::string path;
    Format format = Format::Graph;
    /// For the user, such as "SavedModel (binary)" or "NumPy archive".
    std::string description;
    /// The only folder from which the graph may read files.
    std::string folder;

    std::vector<MetaGraph> metaGraphs;
    /// The checkpoint or the tensor file's contents; null if there is none.
    TensorStorePointer stored;
    /// Set for a lone VariableDef.
    std::optional<VariableDef> variableDef;

    /// All the checkpoint prefixes in the opened folder, when it has several steps to choose from.
    std::vector<std::string> checkpointChoices;
    /// For a checkpoint opened alone, the graph file beside it; else empty.
    std::string graphBeside;
    /// What the user should know although the file opened, such as a checkpoint beside it that did not.
    std::vector<std::string> notices;

    std::shared_ptr<const Original> original;
};

/// Workers read a Snapshot; a change makes a new one that shares what stayed the same.
using Snapshot = std::shared_ptr<const Model>;

}  // namespace tensorscope
