#include "app/commands.h"
#include "app/model_options.h"
#include "app/output/json.h"
#include "core/ops/builtin_ops.h"

#include <algorithm>

namespace tensorscope {
namespace {

std::vector<const Op*> tensorflowOps() {
    std::vector<const Op*> ops = builtinOps().all();
    std::erase_if(ops, [](const Op* op) { return op->name.starts_with('_'); });
    return ops;
}

struct DefaultAsJson {
    Json operator()(const EmptyList& /*list*/) const { return Json::array(); }
    Json operator()(const OpaqueAttribute& opaque) const { return opaque.text; }
    Json operator()(const FunctionName& function) const { return function.name; }
    Json operator()(const TensorSourcePointer& tensor) const { return Json::valuesOf(tensor->read()); }
    template <class T>
    Json operator()(const std::vector<T>& list) const {
        return Json::array(list, *this);
    }
    template <class T>
    Json operator()(const T& value) const {
        return value;
    }
};

Json argumentJson(const Argument& argument) {
    return Json::object({{"name", argument.name},
                         {"type", argument.typeAttribute.empty() ? Json(argument.dtype) : Json(argument.typeAttribute)},
                         {"count", argument.countAttribute},
                         {"is_ref", argument.isRef}});
}

Json attributeJson(const AttributeDef& attribute) {
    Json object = Json::object({{"name", attribute.name}, {"kind", attribute.kind}});
    if (attribute.byDefault) {
        object.add("default", std::visit(DefaultAsJson(), *attribute.byDefault));
    }
    return object;
}

Json opJson(const Op* op) {
    return Json::object({{"name", op->name},
                         {"summary", op->summary},
                         {"inputs", Json::array(op->inputArguments, argumentJson)},
                         {"outputs", Json::array(op->outputArguments, argumentJson)},
                         {"attributes", Json::array(op->attributeDefs, attributeJson)}});
}

std::string section(std::string_view title, std::string_view introduction, std::span<const Op* const> ops) {
    std::string text =
        fmt::format("\n## {}\n\n{} ops. {}\n\n| Op | What it does |\n|---|---|\n", title, ops.size(), introduction);
    for (const Op* op : ops) {
        std::string summary;
        for (const char letter : op->summary) {
            summary.append(letter == '|' || letter == '*' || letter == '<' ? "\\" : "").push_back(letter);
        }
        text += fmt::format("| {} | {} |\n", op->name, summary);
    }
    return text;
}

std::string markdown() {
    std::vector<const Op*> running;
    std::vector<const Op*> pipelines;
    std::vector<const Op*> refused;
    for (const Op* op : tensorflowOps()) {
        (op->effect == Effect::InputPipeline ? pipelines
         : op->effect == Effect::Unsafe      ? refused
                                             : running)
            .push_back(op);
    }
    return "# Ops\n\n"
           "A model with other ops still opens; they matter only to a run that needs them.\n"
           "`tensorscope registry > docs/ops.md` writes this page, and with `--json` it gives each op's arguments.\n" +
           section("Ops that run", "Each takes TensorFlow's arguments and attributes.", running) +
           section("Input pipelines", "They never run: feed their outputs instead.", pipelines) +
           section("Refused ops", "A model is data, so nothing in it may write a file, call Python or use the network.",
                   refused);
}

ExitStatus listRegistry(const Arguments& arguments, Console& console) {
    console.print(arguments.has(jsonOption) ? Json::object({{"ops", Json::array(tensorflowOps(), opJson)}}).line()
                                            : markdown());
    return ExitStatus::Fine;
}

}  // namespace

Command registryCommand() {
    return {"registry",
            "List the ops that Tensorscope knows, as Markdown",
            {jsonOption},
            "  tensorscope registry | grep Conv",
            listRegistry};
}

}  // namespace tensorscope
