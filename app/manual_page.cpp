#include "app/manual_page.h"

#include <fmt/format.h>

namespace tensorscope {
namespace {

/// Keeps hyphens and quotes as they are typed, and no line from being taken for a request.
std::string escaped(std::string_view text) {
    std::string result = "\\&";
    for (const char letter : text) {
        switch (letter) {
            case '\\':
                result += "\\e";
                break;
            case '-':
                result += "\\-";
                break;
            case '\'':
                result += "\\(aq";
                break;
            case '\n':
                result += "\n\\&";
                break;
            default:
                result += letter;
        }
    }
    return result;
}

std::string sectionOf(const Command& command) {
    std::string usage = command.name.empty() ? "tensorscope" : fmt::format("tensorscope {}", command.name);
    std::string options;
    for (const Option& option : command.options) {
        if (!option.name.starts_with('-')) {
            const std::string word = fmt::format("{}{}", option.name, option.repeats ? "..." : "");
            usage += option.isRequired ? fmt::format(" {}", word) : fmt::format(" [{}]", word);
        }
        options += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", escaped(option.name), escaped(option.value),
                               escaped(option.help));
    }
    const std::string examples =
        command.examples.empty() ? "" : fmt::format(".PP\n.EX\n{}\n.EE\n", escaped(command.examples));
    return fmt::format(".SS {}\n{}\n{}{}", escaped(usage), escaped(command.summary), options, examples);
}

}  // namespace

std::string manualPage(std::span<const Command> commands, std::string_view version) {
    std::string page = fmt::format(
        ".TH TENSORSCOPE 1 \"\" \"Tensorscope {}\"\n"
        ".SH NAME\ntensorscope \\- inspect and run TensorFlow models\n"
        ".SH SYNOPSIS\n\\fBtensorscope\\fR [\\fIFILE\\fR...]\n.br\n\\fBtensorscope\\fR \\fICOMMAND\\fR ...\n"
        ".SH DESCRIPTION\n{}\n.SH COMMANDS\n",
        version, productSummary);
    for (const Command& command : commands) {
        page += sectionOf(command);
    }
    return page + fmt::format(".SH EXIT STATUS\n{}\n.SH FILES\nThe manual is in \\fIshare/doc/tensorscope\\fR.\n",
                              exitStatusText);
}

}  // namespace tensorscope
