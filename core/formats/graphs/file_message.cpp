#include "core/formats/graphs/file_message.h"

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/base/text_encoding.h"
#include "core/formats/graphs/enum_names.h"
#include "core/graph/wire.h"

#include <google/protobuf/empty.pb.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message.h>
#include <google/protobuf/text_format.h>

namespace tensorscope {
namespace {

namespace pb = google::protobuf;

constexpr int readBlockSize = 1 << 18;
constexpr Index longestByteOrderMark = 3;
/// The limit that binary messages have by default.
constexpr int deepestNesting = 100;
constexpr int mostUnknownEnums = 16;

/// Feeds a parser in blocks, so that each constant is in memory once: in the message, and not in a copy of the file.
class FileRange final : public pb::io::CopyingInputStream {
public:
    FileRange(const InputFile& file, Index offset, Index size, Progress& progress)
        : file_(file), position_(offset), end_(offset + size), progress_(progress) {}

    int Read(void* buffer, int capacity) override {
        const Index count = std::min<Index>(capacity, end_ - position_);
        file_.read(position_, std::span(static_cast<std::byte*>(buffer), count));
        position_ += count;
        progress_.advance(count);
        return static_cast<int>(count);
    }

private:
    const InputFile& file_;
    Index position_;
    Index end_;
    Progress& progress_;
};

/// An Any may spell out a message of a type that we do not know, all of whose fields are then unknown too.
struct AnyTypeFinder final : pb::TextFormat::Finder {
    const pb::Descriptor* FindAnyType(const pb::Message& message, const std::string& prefix,
                                      const std::string& name) const override {
        const pb::Descriptor* known = Finder::FindAnyType(message, prefix, name);
        return known != nullptr ? known : pb::Empty::descriptor();
    }
};

/// The first of each kind.
struct Complaints {
    std::string error;
    int errorLine = 0;
    std::optional<std::string> unknownEnum;
    std::string unknownField;
};

struct ComplaintCollector final : pb::io::ErrorCollector, Complaints {
    void AddError(int line, int column, const std::string& message) override {
        if (error.empty()) {
            unknownEnum = unknownEnumIn(message);
            errorLine = line + 1;
            const std::string_view cause = std::string_view(message).substr(0, longestQuote);
            error = fmt::format("line {}, column {}: {}", line + 1, column + 1,
                                printable(cause.substr(0, cause.find_last_not_of('.') + 1)));
        }
    }

    /// The parser warns of an unknown field, and quotes its name last.
    void AddWarning(int line, int /*column*/, const std::string& message) override {
        if (const auto parts = split(message, '"'); unknownField.empty() && parts.size() >= 3) {
            unknownField = fmt::format("'{}' on line {}", printable(parts[parts.size() - 2]), line + 1);
        }
    }

    static constexpr std::size_t longestQuote = 200;
};

/// It has an `error` if the text does not parse.
Complaints parseTextInto(pb::Message& message, pb::io::ZeroCopyInputStream& text) {
    ComplaintCollector complaints;
    const AnyTypeFinder finder;
    pb::TextFormat::Parser parser;
    parser.SetFinder(&finder);
    parser.RecordErrorsTo(&complaints);
    parser.AllowUnknownField(true);
    parser.SetRecursionLimit(deepestNesting);
    message.Clear();
    if (!parser.Merge(&text, &message) && complaints.error.empty()) {
        complaints.error = "its end";
    }
    return static_cast<Complaints&>(complaints);
}

/// Parses again for each name, which gets a number that no enum has.
Complaints parseWithUnknownEnums(pb::Message& message, std::string text, Complaints complaints, Progress& progress) {
    constexpr int firstNumber = 10'000;
    const std::string first = fmt::format("'{}' on line {}", *complaints.unknownEnum, complaints.errorLine);
    for (int names = 0; complaints.unknownEnum && names < mostUnknownEnums; ++names) {
        progress.check();
        replaceEnumName(text, *complaints.unknownEnum, firstNumber + names);
        require(std::ssize(text) <= largestMessage, "the limit for one message is 2 GiB");
        pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
        complaints = parseTextInto(message, stream);
    }
    complaints.unknownField = first;
    return complaints;
}

bool nestsTooDeep(std::string_view bytes, const pb::Descriptor& type, int level = 0) {
    if (level > deepestNesting) {
        return true;
    }
    for (WireReader reader(bytes); const auto field = reader.next();) {
        const pb::FieldDescriptor* declared = type.FindFieldByNumber(field->number);
        if (declared != nullptr && declared->message_type() != nullptr &&
            nestsTooDeep(field->bytes, *declared->message_type(), level + 1)) {
            return true;
        }
    }
    return false;
}

/// Nodes take several times their size in the file. One large block is much quicker to touch than many small ones,
/// and what stays untouched costs nothing.
Index firstBlockSizeFor(Index fileSize) {
    constexpr Index largest = Index{64} << 20;
    constexpr Index smallest = Index{4} << 10;
    return fileSize > largestMessage ? smallest : std::clamp(fileSize * 8, smallest, largest);
}

}  // namespace

FileMessage::FileMessage(const InputFile& file, Index offset, Index size, Format format, Encoding encoding,
                         Progress& progress)
    : path_(file.path()),
      kind_(messageKind(format)),
      encoding_(size == file.size() ? std::optional(encoding) : std::nullopt),
      firstBlockSize_(firstBlockSizeFor(size)),
      firstBlock_(allocateBytes(firstBlockSize_)),
      arena_(reinterpret_cast<char*>(firstBlock_.get()), firstBlockSize_),
      root_(kind_.lazy.New(&arena_)) {
    require(size <= largestMessage, "{}: is a {} of {}, and the limit for one message is 2 GiB", path_, kind_.name,
            byteCountText(size));
    withSubject(path_, [&] { requireMemory(size); });
    const pb::LogSilencer silencer;
    progress.begin(fmt::format("Reading the {}", kind_.name), size);
    if (encoding == Encoding::Binary) {
        parseBinary(file, offset, size, progress);
    } else {
        parseText(file, offset, size, progress);
    }
    // An event file, of which this is only a part, grows while training runs.
    if (encoding_) {
        file.requireUnchanged();
    }
}

FileMessage::FileMessage(std::string path, Format format, std::optional<Encoding> encoding, FileMessagePointer base)
    : path_(std::move(path)),
      kind_(messageKind(format)),
      encoding_(encoding),
      base_(std::move(base)),
      firstBlockSize_(0),
      root_(kind_.lazy.New(&arena_)) {}

void FileMessage::parseBinary(const InputFile& file, Index offset, Index size, Progress& progress) {
    FileRange range(file, offset, size, progress);
    pb::io::CopyingInputStreamAdaptor stream(&range, readBlockSize);
    if (!root_->ParseFromZeroCopyStream(&stream)) {
        fail("{}: is a binary {} that {}", path_, kind_.name, describeDamage(file.read(offset, size), *root_));
    }
}

void FileMessage::parseText(const InputFile& file, Index offset, Index size, Progress& progress) {
    pb::Arena scratch;
    pb::Message& full = *kind_.full.New(&scratch);
    const std::string start = file.read(offset, std::min<Index>(size, longestByteOrderMark));
    const Index markSize = std::ssize(start) - std::ssize(withoutByteOrderMark(start));
    FileRange range(file, offset + markSize, size - markSize, progress);
    pb::io::CopyingInputStreamAdaptor stream(&range, readBlockSize);
    Complaints complaints = parseTextInto(full, stream);
    if (complaints.unknownEnum) {
        complaints = parseWithUnknownEnums(full, file.read(offset + markSize, size - markSize), complaints, progress);
    }
    require(complaints.error.empty(), "{}: is a text {} that is malformed or cut short at {}", path_, kind_.name,
            complaints.error);
    if (!complaints.unknownField.empty()) {
        unknownText_ = {complaints.unknownField, file.read(offset, size)};
    }
    require(parseQuietly(full.SerializeAsString(), *root_), "{}: is a text {} with a name that is not UTF-8", path_,
            kind_.name);
}

std::string describeDamage(std::string_view bytes, const pb::Message& message) {
    for (WireReader reader(bytes); const auto field = reader.next();) {
        if (field->isCut()) {
            return fmt::format("is cut short by at least {} bytes", field->value - field->bytes.size());
        }
    }
    return nestsTooDeep(bytes, *message.GetDescriptor())
               ? fmt::format("nests messages past the limit of {} levels", deepestNesting)
               : "is damaged";
}

bool parseQuietly(std::string_view bytes, pb::Message& message) {
    const pb::LogSilencer silencer;
    return std::ssize(bytes) <= largestMessage && message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

}  // namespace tensorscope
