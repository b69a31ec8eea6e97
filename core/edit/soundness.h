#pragma once

#include "core/model/model.h"

namespace tensorscope {

/// Gives `after`, without the noted shapes that no longer hold. Throws if it has a node whose inputs or attributes are
/// wrong, or a variable that cannot be restored, where `before` had none. The nodes of both have the same ids.
Snapshot requireSound(const Snapshot& before, const Snapshot& after);

}  // namespace tensorscope
