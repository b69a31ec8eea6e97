#pragma once

#include "app/command.h"
#include "core/formats/opened_model.h"

namespace tensorscope {

/// Options that several commands share.
inline constexpr Option fileOption{
    .name = "FILE", .help = "A model, checkpoint or tensor file; any of its files, or its folder", .isRequired = true};
inline constexpr Option jsonOption{"--json", "", "Print one JSON object instead of tables"};
inline constexpr Option tagsOption{"--tags", "A,B", "The SavedModel's graph with these tags (default: serve)"};
inline constexpr Option signatureOption{"--signature", "KEY", "The signature (default: serving_default)"};
inline constexpr Option checkpointOption{"--checkpoint", "PATH", "Take the weights from this checkpoint"};
inline constexpr Option shapeOption{
    .name = "--shape", .value = "NAME=1,?,3", .help = "Assume this shape for an input", .repeats = true};

/// Opens what FILE, --checkpoint and --tags name, shows its notices, and keeps it until the program ends.
OpenedModel openNamedModel(const Arguments& arguments, Console& console);
/// The tensors of the file that --inputs names.
TensorStorePointer openInputs(const std::string& path, Progress& progress);
/// Throws, saying what the model is instead, if it has no graph.
const NetworkPointer& requireNetwork(const OpenedModel& opened);

/// Spares a command the time that freeing a large structure takes just before the program ends.
void keepUntilExit(std::shared_ptr<const void> structure);

/// The entry point's inputs with the shapes that --shape gives, and after them any other tensors that it names.
std::vector<Endpoint> withGivenShapes(const Network& network, const EntryPoint& entry,
                                      std::span<const std::string> shapes);

}  // namespace tensorscope
