#pragma once

#include "core/formats/reader.h"

#include <string_view>

namespace google::protobuf {
class Message;
}

namespace tensorscope {

enum class Encoding { Binary, Text };

/// One of the messages that a file can hold on its own.
struct MessageKind {
    Format format;
    std::string_view name;
    /// What we parse and keep.
    const google::protobuf::Message& lazy;
    /// The same on the wire, but with every field declared, as text needs.
    const google::protobuf::Message& full;
};

/// Not for a checkpoint. Format::Tensors stands for a lone TensorProto.
const MessageKind& messageKind(Format format);

struct MessageGuess {
    Match match = Match::No;
    Format format = Format::Graph;
    Encoding encoding = Encoding::Binary;
};

/// Which message a file's first bytes begin. Messages have no magic number, so their fields decide.
MessageGuess guessMessage(const InputFile& file);

}  // namespace tensorscope
