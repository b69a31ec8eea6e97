#include "app/commands.h"
#include "app/info_report.h"

namespace tensorscope {
namespace {

ExitStatus showInfo(const Arguments& arguments, Console& console) {
    const OpenedModel opened = openNamedModel(arguments, console);
    const InfoReport report = infoReport(opened, arguments);
    console.print(arguments.has(jsonOption) ? infoJson(report).line() : infoText(report));
    return ExitStatus::Fine;
}

}  // namespace

InfoReport infoReport(const OpenedModel& opened, const Arguments& arguments) {
    if (!opened.network && !arguments.has(signatureOption) && !arguments.has(shapeOption)) {
        return {*opened.model};
    }
    const Network& network = *requireNetwork(opened);
    EntryPoint entry = arguments.has(signatureOption) ? network.entryPoint(arguments.text(signatureOption))
                                                      : network.entryPoints().front();
    entry.inputs = withGivenShapes(network, entry, arguments.all(shapeOption));
    InfoReport report{*opened.model, &network, entry.key, summarize(network, entry)};
    for (const Option& option : {tagsOption, checkpointOption}) {
        if (arguments.has(option)) {
            report.openingOptions.insert(report.openingOptions.end(),
                                         {std::string(option.name), arguments.text(option)});
        }
    }
    return report;
}

Command infoCommand() {
    return {"info",
            "Show what a file is: its inputs and outputs, its size, and whether it can run",
            {fileOption, signatureOption, tagsOption, shapeOption, checkpointOption, jsonOption},
            "  tensorscope info saved_model\n"
            "  tensorscope info frozen.pb --shape image=8,224,224,3",
            showInfo};
}

}  // namespace tensorscope
