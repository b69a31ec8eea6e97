#pragma once

#include "core/model/model.h"

#include <string>
#include <vector>

namespace tensorscope {

class Progress;

struct SaveType {
    /// With the dot. It is empty for a SavedModel, which is a folder.
    std::string extension;
    std::string description;
};

/// The kinds of file in which the model can be saved, its own kind first.
std::vector<SaveType> saveTypes(const Model& model);

/// Whether saveModel() takes it for a MetaGraphDef or a SavedModel.
bool namesMetaGraph(const std::string& path);
/// Whether a file of that name would hold all of the model, and not only its weights.
bool holdsWhole(const Model& model, const std::string& path);

/// Writes the kind of file that the path's extension names, all or nothing, even onto the model's own files.
/// Throws rather than lose anything, but that a checkpoint or a tensor file takes only a graph's weights.
void saveModel(const Model& model, const std::string& path, Progress& progress);
/// The same, but the model stays the kind of file that it is wherever the path's extension does not name another,
/// and a graph is never left out. What is no SavedModel goes into a folder under its own name.
void saveAsOwnKind(const Model& model, const std::string& path, Progress& progress);

}  // namespace tensorscope
