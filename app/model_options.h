#pragma once

#include "app/command.h"
#include "core/model/network.h"

namespace tensorscope {

/// Options that several commands share.
inline constexpr Option fileOption{
    .name = "FILE", .help = "A model, checkpoint or tensor file; any of its files, or its folder", .isRequired = true};
inline constexpr Option jsonOption{"--json", "", "Print one JSON object instead of tables"};
inline constexpr Option tagsOption{"--tags", "A,B", "The SavedModel's graph with these tags (default: serve)"};
inline constexpr Option signatureOption{"--signature", "KEY", "The signature (default: serving_default)"};
inline constexpr Option checkpointOption{"--checkpoint", "PATH", "Take the weights from this checkpoint"};
inline constexpr Option shapeOption{
    .name = "--shape", .value = "NAME=1,2,3", .help = "Assume this shape for an input", .repeats = true};

struct OpenedModel {
    Snapshot model;
    /// Null for a model without a graph.
    NetworkPointer network;
};

/// With no tags, the graph is defaultMetaGraph(). `checkpoint` may be empty.
OpenedModel openWithNetwork(const std::string& path, const std::string& checkpoint, std::span<const std::string> tags,
                            Progress& progress);
/// Opens what FILE, --checkpoint and --tags name, shows its notices, and keeps it until the program ends.
OpenedModel openNamedModel(const Arguments& arguments, Console& console);
/// Throws, saying what the model is instead, if it has no graph.
const NetworkPointer& requireNetwork(const OpenedModel& opened);

/// Spares a command the time that freeing a large structure takes just before the program ends.
void keepUntilExit(std::shared_ptr<const void> structure);

/// One of the entry point's inputs by its name, else any tensor as findTensor() resolves it.
Endpoint findInput(const Network& network, std::string_view name, const EntryPoint& entry);
/// The entry point's inputs with the shapes that --shape gives, and after them any other tensors that it names.
std::vector<Endpoint> withGivenShapes(const Network& network, const EntryPoint& entry, const Arguments& arguments);

}  // namespace tensorscope
