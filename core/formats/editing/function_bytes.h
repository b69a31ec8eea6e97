#pragma once

#include "proto/graph.pb.h"

#include <string_view>

namespace tensorscope {

// A graph's library keeps each function as the bytes of its FunctionDef.

std::string_view functionNameIn(std::string_view bytes);
/// Throws if it is damaged.
tensorflow::FunctionDef& parseFunction(std::string_view bytes, google::protobuf::Arena& arena);
/// Drops the optional notes on its arguments, for when those change.
void forgetArgumentNotes(tensorflow::FunctionDef& function);

}  // namespace tensorscope
