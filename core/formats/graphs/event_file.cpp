#include "core/formats/graphs/event_file.h"

#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/formats/bytes.h"
#include "core/formats/crc32c.h"
#include "core/graph/wire.h"

namespace tensorscope {
namespace {

/// A record is its length, a checksum of that, an Event message, and a checksum of that.
constexpr Index lengthSize = 8;
constexpr Index checksumSize = 4;
constexpr Index headerSize = lengthSize + checksumSize;

/// An Event has its time and step, and then the one field that says what it is.
constexpr Index eventStartSize = 48;
constexpr int fileVersionField = 3;
constexpr int graphField = 4;
constexpr int metaGraphField = 9;

struct Record {
    Index offset = 0;
    Index size = 0;
    std::string start;

    Index end() const { return offset + size + checksumSize; }
};

/// Nothing if the file ends within the record, as it may while it is being written.
std::optional<Record> recordAt(const InputFile& file, Index position) {
    const Index room = file.size() - position - headerSize - checksumSize;
    if (room < 0) {
        return std::nullopt;
    }
    const std::string bytes = file.read(position, headerSize + std::min(room, eventStartSize));
    const auto size = readLittleEndian<Index>(bytes, 0);
    if (size <= 0 || size > room) {
        return std::nullopt;
    }
    return Record{position + headerSize, size, bytes.substr(headerSize, size)};
}

std::optional<LoggedGraph> graphIn(const Record& record, int field, Format format) {
    const WireField graph = wireField(record.start, field);
    if (graph.bytes.empty()) {
        return std::nullopt;
    }
    const Index start = graph.bytes.data() - record.start.data();
    if (graph.value > static_cast<std::uint64_t>(record.size - start)) {
        return std::nullopt;
    }
    return LoggedGraph{format, record.offset + start, static_cast<Index>(graph.value)};
}

bool hasRightChecksum(const InputFile& file, const Record& record) {
    constexpr Index blockSize = 1 << 20;
    Crc32c checksum;
    for (Index done = 0; done < record.size; done += blockSize) {
        checksum.add(file.read(record.offset + done, std::min(blockSize, record.size - done)));
    }
    return bytesOfInteger(checksum.masked()) == file.read(record.offset + record.size, checksumSize);
}

}  // namespace

bool isEventFile(const InputFile& file) {
    const std::optional<Record> first = recordAt(file, 0);
    return first && wireField(first->start, fileVersionField).bytes.starts_with("brain.Event:");
}

LoggedGraph findLoggedGraph(const InputFile& file, Progress& progress) {
    progress.begin("Looking for the graph", file.size());
    std::optional<LoggedGraph> found;
    Record holder;
    Index position = 0;
    while (const std::optional<Record> record = recordAt(file, position)) {
        std::optional<LoggedGraph> graph = graphIn(*record, graphField, Format::Graph);
        if (!graph && (!found || found->format == Format::MetaGraph)) {
            graph = graphIn(*record, metaGraphField, Format::MetaGraph);
        }
        if (graph) {
            found = graph;
            holder = *record;
        }
        progress.advance(record->end() - position);
        position = record->end();
    }
    require(found.has_value(), "{}: is a TensorBoard event file {}", file.path(),
            position == file.size() ? "that holds no graph" : "that is cut short or damaged before any graph");
    require(hasRightChecksum(file, holder), "{}: is damaged: the checksum of its graph is wrong", file.path());
    return *found;
}

}  // namespace tensorscope
