#pragma once

#include "core/graph/attribute.h"

#include <string_view>

namespace tensorflow {
class NodeDef;
}

namespace tensorscope {

/// These leave the old value alone, since other messages may point to it. The node must be on an arena.
void writeAttribute(tensorflow::NodeDef& node, std::string_view name, const AttributeValue& value);
void dropAttribute(tensorflow::NodeDef& node, std::string_view name);

}  // namespace tensorscope
