#pragma once

#include "core/formats/graphs/message_kind.h"

#include <google/protobuf/arena.h>

#include <limits>
#include <memory>
#include <string>

namespace tensorscope {

/// Protocol Buffers reads and writes no larger message.
inline constexpr Index largestMessage = std::numeric_limits<std::int32_t>::max();

/// The whole message of a file. Constants stay in it, and saving writes it back.
class FileMessage final : public Original {
public:
    /// Parses `size` bytes from `offset`. An Error names the file, and for text the line.
    FileMessage(const InputFile& file, Index offset, Index size, Format format, Encoding encoding, Progress& progress);
    /// An empty message, to be filled before it is shared. It may point to parts of `base`, which it keeps alive.
    FileMessage(std::string path, Format format, std::optional<Encoding> encoding,
                std::shared_ptr<const FileMessage> base);

    const std::string& path() const { return path_; }
    /// Nothing if the message is only a part of its file.
    std::optional<Encoding> encoding() const { return encoding_; }
    const MessageKind& kind() const { return kind_; }
    /// Its type is that of kind().lazy.
    const google::protobuf::Message& root() const { return *root_; }
    google::protobuf::Message& mutableRoot() { return *root_; }
    template <class Lazy>
    const Lazy& as() const {
        return dynamic_cast<const Lazy&>(*root_);
    }

    /// Text with fields that we do not know, which have no number and so no place in root().
    struct UnknownText {
        std::string firstField;
        std::string contents;
    };
    const std::optional<UnknownText>& unknownText() const { return unknownText_; }

    /// The checkpoint, or null, that came with its file. Nothing for a message that an edit made.
    std::optional<TensorStorePointer> openedWith;

private:
    void parseBinary(const InputFile& file, Index offset, Index size, Progress& progress);
    void parseText(const InputFile& file, Index offset, Index size, Progress& progress);

    std::string path_;
    const MessageKind& kind_;
    std::optional<Encoding> encoding_;
    std::shared_ptr<const FileMessage> base_;
    Index firstBlockSize_;
    std::shared_ptr<std::byte> firstBlock_;
    google::protobuf::Arena arena_;
    google::protobuf::Message* root_;
    std::optional<UnknownText> unknownText_;
};

using FileMessagePointer = std::shared_ptr<const FileMessage>;

/// Like Message::ParseFromArray, but Protocol Buffers prints no complaint of its own.
[[nodiscard]] bool parseQuietly(std::string_view bytes, google::protobuf::Message& message);
/// Why `bytes` did not parse into `message`, such as "is cut short by at least 3 bytes".
std::string describeDamage(std::string_view bytes, const google::protobuf::Message& message);

}  // namespace tensorscope
