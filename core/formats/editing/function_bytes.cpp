#include "core/formats/editing/function_bytes.h"

#include "core/base/error.h"
#include "core/formats/graphs/file_message.h"
#include "core/graph/wire.h"

namespace tensorscope {

using tensorflow::FunctionDef;

std::string_view functionNameIn(std::string_view bytes) {
    const std::string_view signature = wireField(bytes, FunctionDef::kSignatureFieldNumber).bytes;
    return wireField(signature, tensorflow::OpDef::kNameFieldNumber).bytes;
}

FunctionDef& parseFunction(std::string_view bytes, google::protobuf::Arena& arena) {
    FunctionDef& function = *google::protobuf::Arena::CreateMessage<FunctionDef>(&arena);
    require(parseQuietly(bytes, function), "function '{}' is damaged", functionNameIn(bytes));
    return function;
}

void forgetArgumentNotes(FunctionDef& function) {
    function.clear_arg_attr();
    function.clear_resource_arg_unique_id();
    auto& notes = *function.mutable_attr();
    if (const auto shapes = std::ranges::find(notes, "_input_shapes", &tensorflow::AttrEntry::key);
        shapes != notes.end()) {
        notes.erase(shapes);
    }
}

}  // namespace tensorscope
