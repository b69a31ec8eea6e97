#include "app/command_line.h"

#include "app/manual_page.h"
#include "core/base/error.h"
#include "core/base/result.h"
#include "core/base/text.h"
#include "core/formats/checkpoint/checkpoint.h"

// The only file that includes CLI11, which is slow to compile.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <filesystem>

namespace tensorscope {
namespace {

const Command* findCommand(std::span<const Command> commands, std::string_view name) {
    const auto found = std::ranges::find(commands, name, &Command::name);
    return found == commands.end() ? nullptr : &*found;
}

std::string overview(std::span<const Command> commands) {
    std::string text = fmt::format(
        "{}\n\nUsage: tensorscope [FILE...]\n"
        "       tensorscope COMMAND ...\n\nCommands:\n",
        productSummary);
    for (const Command& command : commands) {
        text += fmt::format("  {:<12}{}\n", command.name.empty() ? "(none)" : command.name, command.summary);
    }
    return text + fmt::format(
                      "\n'tensorscope COMMAND --help' shows a command's options, --man all of them as a man page, and\n"
                      "--version the version.\nExit status: {}\n",
                      exitStatusText);
}

/// A first word that is no command is a file to open, unless it looks like a slip of the finger.
void rejectMisspeltCommand(std::span<const Command> commands, const std::string& word) {
    std::vector<std::string> names;
    for (const Command& command : commands) {
        if (!command.name.empty()) {
            names.emplace_back(command.name);
        }
    }
    std::error_code ignored;
    const std::string hint = didYouMean(word, names);
    require(hint.empty() || std::filesystem::exists(word, ignored) || isCheckpointPrefix(word),
            "'{}' is neither a command nor a file.{}", word, hint);
}

CLI::Option* declare(CLI::App& parser, const Option& option) {
    const bool isPositional = !option.name.starts_with('-');
    CLI::Option* declared = parser.add_option(std::string(option.name), CLI::callback_t(), std::string(option.help));
    declared->type_name(std::string(option.value))->required(option.isRequired);
    if (!isPositional && option.value.empty()) {
        declared->expected(0)->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    } else if (option.repeats && isPositional) {
        declared->expected(1, -1)->allow_extra_args();
    } else if (option.repeats) {
        declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
    return declared;
}

/// Takes a first word that the parser would mistake for an option, as in `eval -@w`, and leaves it a stand-in.
std::optional<std::string> takeFreeText(const Command& command, std::vector<std::string>& words) {
    const bool isNegated = !words.empty() && words.front().starts_with('-') && words.front().size() > 2 &&
                           !words.front().starts_with("--");
    return isNegated && !command.options.empty() && command.options.front().isFreeText
               ? std::optional(std::exchange(words.front(), "text"))
               : std::nullopt;
}

ExitStatus parseAndRun(const Command& command, std::vector<std::string> words, Console& console) {
    const std::string program(trimmed(fmt::format("tensorscope {}", command.name)));
    CLI::App parser(std::string(command.summary), program);
    parser.footer(command.examples.empty() ? "" : fmt::format("Examples:\n{}", command.examples));
    std::vector<CLI::Option*> declared;
    for (const Option& option : command.options) {
        declared.push_back(declare(parser, option));
    }
    const std::optional<std::string> freeText = takeFreeText(command, words);
    try {
        std::ranges::reverse(words);
        parser.parse(words);
    } catch (const CLI::CallForHelp&) {
        console.print(parser.help());
        return ExitStatus::Fine;
    } catch (const CLI::ParseError& error) {
        fail("{}; see '{} --help'", error.what(), program);
    }
    Arguments arguments;
    for (std::size_t i = 0; i < declared.size(); ++i) {
        arguments.set(command.options[i], i == 0 && freeText ? std::vector{*freeText} : declared[i]->results());
    }
    for (const CLI::Option* given : parser.parse_order()) {
        if (const auto found = std::ranges::find(declared, given); found != declared.end()) {
            arguments.order.push_back(command.options[found - declared.begin()].name);
        }
    }
    return command.run(arguments, console);
}

ExitStatus dispatchCommand(std::span<const Command> commands, std::vector<std::string> words, Console& console) {
    const std::string first = words.empty() ? "" : words.front();
    if (const Command* asked = first == "help" && words.size() == 2 ? findCommand(commands, words.back()) : nullptr) {
        return parseAndRun(*asked, {"--help"}, console);
    }
    if (first == "--help" || first == "-h" || first == "help" || first == "--version") {
        console.print(first == "--version" ? "tensorscope " TENSORSCOPE_VERSION "\n" : overview(commands));
        return ExitStatus::Fine;
    }
    if (first == "--man") {
        console.print(manualPage(commands, TENSORSCOPE_VERSION));
        return ExitStatus::Fine;
    }
    if (const Command* named = first.empty() ? nullptr : findCommand(commands, first)) {
        return parseAndRun(*named, {words.begin() + 1, words.end()}, console);
    }
    rejectMisspeltCommand(commands, first);
    const Command* byDefault = findCommand(commands, "");
    require(byDefault != nullptr, "a command is needed; see 'tensorscope --help'");
    return parseAndRun(*byDefault, std::move(words), console);
}

}  // namespace

ExitStatus runCommandLine(std::span<const Command> commands, std::vector<std::string> words) {
    Console console;
    const Result<ExitStatus> status = attempt([&] { return dispatchCommand(commands, std::move(words), console); });
    if (!status) {
        console.error(status.error().message);
    }
    return status.value_or(ExitStatus::BadInput);
}

}  // namespace tensorscope
