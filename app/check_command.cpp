#include "app/commands.h"
#include "app/model_options.h"
#include "app/output/wording.h"
#include "core/analysis/problems.h"

namespace tensorscope {
namespace {

Json jsonReport(const std::vector<Problem>& problems) {
    const auto describe = [](const Problem& problem) {
        return Json::object({{"name", problem.name}, {"message", problem.message}});
    };
    return Json::object({{"problems", Json::array(problems, describe)}});
}

std::string textReport(const std::vector<Problem>& problems) {
    Table table({{"Name"}, {"Problem"}});
    for (const Problem& problem : problems) {
        table.add({problem.name, problem.message});
    }
    return problems.empty() ? "No problems were found.\n"
                            : fmt::format("{}\n{}\n", table.text(), countText(std::ssize(problems), "problem"));
}

ExitStatus check(const Arguments& arguments, Console& console) {
    const auto [model, network] = openNamedModel(arguments, console);
    const std::vector<Problem> problems = findProblems(*model, network.get(), console.progress());
    console.print(arguments.has(jsonOption) ? jsonReport(problems).line() : textReport(problems));
    return problems.empty() ? ExitStatus::Fine : ExitStatus::Finding;
}

}  // namespace

Command checkCommand() {
    return {"check",
            "List what keeps a model from being restored, run or trusted",
            {fileOption, checkpointOption, tagsOption, jsonOption},
            "  tensorscope check saved_model\n"
            "  tensorscope check model.meta --checkpoint pretrained/model.ckpt",
            check};
}

}  // namespace tensorscope
