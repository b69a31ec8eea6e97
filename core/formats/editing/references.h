#pragma once

#include "core/formats/editing/name_changes.h"

namespace tensorscope {

class MessageDraft;

/// Renames nodes, shared names and checkpoint keys wherever one of the draft's graphs mentions them.
void renameEverywhere(MessageDraft& draft, int graph, const Renaming& renaming);

/// Takes nodes out of the graph, of its collections and of the colocations of the other nodes.
void removeEverywhere(MessageDraft& draft, int graph, const NameSet& nodes);

}  // namespace tensorscope
