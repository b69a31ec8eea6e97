#include "core/formats/editing/variable_def_editor.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/editing/message_draft.h"
#include "core/formats/graphs/graph_files.h"
#include "core/formats/graphs/meta_graph_def.h"

#include <google/protobuf/text_format.h>

#include <filesystem>

namespace tensorscope {
namespace {

namespace pb = google::protobuf;
using tensorflow::CollectionEntry;
using tensorflow::LazyMetaGraph;

constexpr std::string_view trainableCollection = "trainable_variables";

const pb::FieldDescriptor& fieldNamed(const pb::Descriptor& type, std::string_view name) {
    std::vector<std::string> names;
    for (int i = 0; i < type.field_count(); ++i) {
        if (names.emplace_back(type.field(i)->name()) == name) {
            return *type.field(i);
        }
    }
    fail("a {} has no field '{}', only {}", type.name(), name, fmt::to_string(fmt::join(names, ", ")));
}

std::string enumSpelling(const pb::EnumDescriptor& type, std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    const std::string& first = type.value(0)->name();
    const std::string full = first.substr(0, first.rfind('_') + 1) + text;
    return type.FindValueByName(full) != nullptr ? full : text;
}

/// The value as a text message spells it.
std::string spelling(const pb::FieldDescriptor& field, const std::string& text) {
    if (field.enum_type() != nullptr) {
        return enumSpelling(*field.enum_type(), text);
    }
    if (field.message_type() != nullptr) {
        return text.starts_with('{') ? text : "{" + text + "}";
    }
    if (field.type() == pb::FieldDescriptor::TYPE_BOOL && (text == "TRUE" || text == "FALSE")) {
        return text == "TRUE" ? "true" : "false";
    }
    return field.is_repeated() && !text.starts_with('[') ? "[" + text + "]" : text;
}

void setField(pb::Message& message, std::string_view path, const std::string& text) {
    const std::size_t dot = path.find('.');
    const pb::FieldDescriptor& field = fieldNamed(*message.GetDescriptor(), path.substr(0, dot));
    const pb::Reflection& access = *message.GetReflection();
    if (dot != std::string_view::npos) {
        require(field.message_type() != nullptr, "'{}' has no fields of its own", field.name());
        if (!text.empty() || access.HasField(message, &field)) {
            pb::Message& inner = *access.MutableMessage(&message, &field);
            setField(inner, path.substr(dot + 1), text);
            if (inner.ByteSizeLong() == 0) {
                access.ClearField(&message, &field);
            }
        }
        return;
    }
    access.ClearField(&message, &field);
    if (text.empty()) {
        return;
    }
    const std::unique_ptr<pb::Message> alone(message.New());
    const pb::LogSilencer silencer;
    bool isValid = true;
    if (field.type() == pb::FieldDescriptor::TYPE_STRING) {
        access.SetString(alone.get(), &field, text);
    } else {
        isValid = pb::TextFormat::ParseFromString(field.name() + ": " + spelling(field, text), alone.get());
    }
    std::vector<const pb::FieldDescriptor*> given;
    access.ListFields(*alone, &given);
    std::erase(given, &field);
    // Parsing is what checks a name's UTF-8.
    require(isValid && given.empty() && parseQuietly(alone->SerializeAsString(), *alone), "'{}' is no value for {}",
            text, field.name());
    message.MergeFrom(*alone);
}

void apply(const VariableDefChange& change, tensorflow::VariableDef& def) {
    if (const Snapshot& other = change.mergeFrom) {
        require(other->format == Format::VariableDef, "{}: is a {}, not a VariableDef", other->path,
                other->description);
        def.MergeFrom(MessageDraft(other).variableDef());
    }
    for (const auto& [field, text] : change.fields) {
        setField(def, field, text);
    }
}

pb::RepeatedPtrField<std::string>& entriesOf(LazyMetaGraph& metaGraph, std::string_view collection) {
    auto& collections = *metaGraph.mutable_collection_def();
    const auto found = std::ranges::find(collections, collection, &CollectionEntry::key);
    CollectionEntry& entry = found != collections.end() ? *found : *collections.Add();
    entry.set_key(std::string(collection));
    require(!entry.value().has_node_list(), "the collection '{}' is of an old kind that holds no VariableDefs",
            collection);
    return *entry.mutable_value()->mutable_bytes_list()->mutable_value();
}

/// Takes the variable's entries, and gives the last one as changed; nothing if there is none.
std::optional<tensorflow::VariableDef> changeEntries(LazyMetaGraph& metaGraph, std::string_view variableName,
                                                     const VariableDefChange& change) {
    std::optional<tensorflow::VariableDef> changed;
    for (CollectionEntry& entry : *metaGraph.mutable_collection_def()) {
        for (int i = 0; holdsVariables(entry.key()) && i < entry.value().bytes_list().value_size(); ++i) {
            std::string& bytes = *entry.mutable_value()->mutable_bytes_list()->mutable_value(i);
            if (tensorflow::VariableDef def; parseQuietly(bytes, def) && def.variable_name() == variableName) {
                apply(change, def);
                bytes = def.SerializeAsString();
                changed = def;
            }
        }
    }
    return changed;
}

void listAsTrainable(LazyMetaGraph& metaGraph, const tensorflow::VariableDef& def) {
    auto& entries = entriesOf(metaGraph, trainableCollection);
    const auto listed = std::ranges::find_if(entries, [&](const std::string& bytes) {
        tensorflow::VariableDef entry;
        return parseQuietly(bytes, entry) && entry.variable_name() == def.variable_name();
    });
    if (def.trainable() && listed == entries.end()) {
        entries.Add(def.SerializeAsString());
    } else if (!def.trainable() && listed != entries.end()) {
        entries.erase(listed);
    }
    if (auto& collections = *metaGraph.mutable_collection_def(); entries.empty()) {
        collections.erase(std::ranges::find(collections, trainableCollection, &CollectionEntry::key));
    }
}

void changeInMetaGraph(LazyMetaGraph& metaGraph, std::string_view variableName, const VariableDefChange& change) {
    std::optional<tensorflow::VariableDef> def = changeEntries(metaGraph, variableName, change);
    if (!def) {
        def.emplace().set_variable_name(std::string(variableName));
        apply(change, *def);
        entriesOf(metaGraph, "variables").Add(def->SerializeAsString());
    }
    // In an old file the field is false and the collection alone counts.
    if (def->trainable() || std::ranges::count(change.fields, "trainable", &FieldText::field) > 0) {
        listAsTrainable(metaGraph, *def);
    }
}

}  // namespace

Snapshot withVariableDefChanged(const Snapshot& model, std::string_view variableName, const VariableDefChange& change) {
    MessageDraft draft(model);
    if (model->format == Format::VariableDef) {
        apply(change, draft.variableDef());
    }
    for (int graph = 0; graph < draft.graphCount(); ++graph) {
        require(draft.metaGraph(graph) != nullptr, "{}: is a bare graph, which holds no VariableDefs", model->path);
        if (model->metaGraphs[graph].graph->findTensor(variableName)) {
            changeInMetaGraph(*draft.metaGraph(graph), variableName, change);
        }
    }
    return draft.finish(model->stored);
}

Snapshot emptyVariableDef(const std::string& path) {
    const bool isText = path.ends_with(".pbtxt");
    auto model = std::make_shared<Model>();
    model->path = path;
    model->format = Format::VariableDef;
    model->description = isText ? "VariableDef (text)" : "VariableDef (binary)";
    model->folder = std::filesystem::absolute(path).parent_path();
    readMessage(*model, std::make_shared<FileMessage>(path, model->format, isText ? Encoding::Text : Encoding::Binary,
                                                      nullptr));
    return model;
}

}  // namespace tensorscope
