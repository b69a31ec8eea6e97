#include "app/commands.h"
#include "app/model_options.h"
#include "app/output/wording.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edit/attribute_edits.h"
#include "core/edit/new_values.h"
#include "core/edit/removal.h"
#include "core/edit/renaming.h"
#include "core/edit/tensor_edits.h"
#include "core/edit/variable_def_edits.h"
#include "core/expression/typed_value.h"
#include "core/formats/input_value.h"
#include "core/formats/open.h"
#include "core/formats/save.h"

namespace tensorscope {
namespace {

constexpr Option targetOption{
    .name = "-o,--output", .value = "OUT", .help = "Where to write the edited model", .isRequired = true};

struct Assignment {
    std::string name;
    std::string text;
};

Assignment assignmentOf(const std::string& given) {
    const std::size_t equals = given.find('=');
    require(equals != std::string::npos, "expected a name, '=' and a value");
    return {given.substr(0, equals), given.substr(equals + 1)};
}

Snapshot setValue(const Snapshot& model, const std::string& given, Console& console) {
    const auto [name, text] = assignmentOf(given);
    std::vector<EditableTensor> tensors = findEditable(model, std::array{name});
    computeValues(tensors, model, text, console.progress());
    return setTensors(model, tensors);
}

Snapshot reset(const Snapshot& model, const std::string& name, Console& console) {
    std::vector<EditableTensor> tensors = findEditable(model, std::array{name});
    const std::vector<std::string> origins = resetValues(tensors, model, console.progress());
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        console.notice(fmt::format("reset '{}': {}", tensors[i].label, origins[i]));
    }
    return setTensors(model, tensors);
}

Snapshot addValue(const Snapshot& model, const std::string& given, Console& console) {
    const auto [name, text] = assignmentOf(given);
    const Endpoint wanted{name, {}};
    return addTensor(model, name,
                     namesFile(text) ? fileValue(text, wanted, console.progress())
                                     : typedValue(text, wanted, console.progress(), model));
}

Snapshot setField(const Snapshot& model, const std::string& given, Console& /*console*/) {
    const auto [path, text] = assignmentOf(given);
    if (model->format == Format::VariableDef) {
        return changeVariableDef(model, {}, {.fields = {{path, text}}});
    }
    const std::size_t dot = std::min(path.rfind(".save_slice_info_def."), path.rfind('.'));
    require(dot != std::string::npos, "expected a variable's name, a dot and a field, such as w.trainable");
    return changeVariableDef(model, path.substr(0, dot), {.fields = {{path.substr(dot + 1), text}}});
}

Snapshot merge(const Snapshot& model, const std::string& path, Console& console) {
    const Snapshot other = openModel(path, console.progress());
    require(other->variableDef.has_value(), "it is a {}, not a VariableDef", other->description);
    return changeVariableDef(model, other->variableDef->variableName, {.mergeFrom = other});
}

Snapshot renameMatches(const Snapshot& model, const std::string& given, Console& /*console*/) {
    const auto [from, to] = assignmentOf(given);
    return rename(model, planRenaming(*model, from, to));
}

Snapshot removeNamed(const Snapshot& model, const std::string& name, Console& /*console*/) {
    return remove(model, std::array{name});
}

Snapshot removeOptimizer(const Snapshot& model, const std::string& /*given*/, Console& /*console*/) {
    return removeOptimizerState(model);
}

Snapshot cast(const Snapshot& model, const std::string& given, Console& /*console*/) {
    const auto [name, dtype] = assignmentOf(given);
    require(dtypeNamed(dtype).has_value(), "'{}' is no dtype", dtype);
    return castTensors(model, findEditable(model, std::array{name}), *dtypeNamed(dtype));
}

Snapshot setNodeAttribute(const Snapshot& model, const std::string& given, Console& /*console*/) {
    const auto [path, text] = assignmentOf(given);
    const std::size_t dot = path.rfind('.');
    require(dot != std::string::npos, "expected a node's name, a dot and an attribute, such as conv.padding");
    return setAttribute(model, path.substr(0, dot), path.substr(dot + 1), text);
}

Snapshot takeWeightsFrom(const Snapshot& model, const std::string& path, Console& console) {
    const TakenWeights taken = takeWeights(model, openModel(path, console.progress()));
    console.notices(taken.notices);
    console.notice(fmt::format("tensors taken from {}: {}; not found there: {}", path, taken.count, taken.missing));
    return taken.model;
}

struct Edit {
    Option option;
    Snapshot (*apply)(const Snapshot&, const std::string& given, Console&);
};

constexpr Option repeated(std::string_view name, std::string_view value, std::string_view help) {
    return {.name = name, .value = value, .help = help, .repeats = true};
}

constexpr std::array edits{
    Edit{repeated("--set", "NAME=VALUE",
                  "Give a weight or a Const the value of a file or an expression; x is its present one"),
         setValue},
    Edit{repeated("--reset", "NAME",
                  "Give a weight fresh values from the graph's initializer, or else Keras's usual one"),
         reset},
    Edit{repeated("--add", "NAME=VALUE", "Store a new tensor"), addValue},
    Edit{repeated("--field", "[NAME.]FIELD=TEXT", "Set a field of a VariableDef; no TEXT clears it"), setField},
    Edit{repeated("--merge", "FILE", "Take over the fields that another VariableDef sets"), merge},
    Edit{repeated("--rename", "OLD=NEW", "Rename a key, variable or node; each * in NEW repeats one in OLD"),
         renameMatches},
    Edit{repeated("--remove", "NAME", "Remove a key, variable or node that no output needs"), removeNamed},
    Edit{{"--remove-optimizer", "", "Remove all optimizer state"}, removeOptimizer},
    Edit{repeated("--cast", "NAME=DTYPE", "Convert a stored tensor"), cast},
    Edit{repeated("--attr", "NODE.ATTRIBUTE=TEXT", "Set a node's attribute; no TEXT leaves it to its default"),
         setNodeAttribute},
    Edit{repeated("--weights", "FILE", "Take the tensors that match by name, dtype and shape"), takeWeightsFrom},
};

ExitStatus editModel(const Arguments& arguments, Console& console) {
    Snapshot model = openNamedModel(arguments, console).model;
    std::map<std::string_view, std::size_t> used;
    for (const std::string_view name : arguments.order) {
        const auto* edit = std::ranges::find(edits, name, [](const Edit& each) { return each.option.name; });
        if (edit != edits.end()) {
            const std::string given = edit->option.repeats ? arguments.all(edit->option).at(used[name]++) : "";
            model = withSubject(trimmed(fmt::format("{} {}", name, given)),
                                [&] { return edit->apply(model, given, console); });
        }
    }
    const std::string path = arguments.text(targetOption);
    saveAsOwnKind(*model, path, console.progress());
    console.print(writtenReport(path, arguments.has(jsonOption)));
    return ExitStatus::Fine;
}

}  // namespace

Command editCommand() {
    std::vector<Option> options{fileOption, targetOption};
    std::ranges::transform(edits, std::back_inserter(options), &Edit::option);
    options.insert(options.end(), {checkpointOption, jsonOption});
    return {"edit", "Change tensors, names, attributes or VariableDefs, in the order given, and write the same format",
            options,
            "  tensorscope edit saved_model -o new_model --reset 'dense_2/*'\n"
            "  tensorscope edit model.ckpt -o new.ckpt --rename 'net/*=encoder/*' --remove-optimizer\n"
            "  tensorscope edit model.ckpt.meta -o new.meta --set head/kernel=he_normal --field w.trainable=false",
            editModel};
}

}  // namespace tensorscope
