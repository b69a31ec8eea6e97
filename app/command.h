#pragma once

#include "app/output/console.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tensorscope {

enum class ExitStatus { Fine = 0, Finding = 1, BadInput = 2 };

struct Option {
    /// "--fetch", "-o,--output", or for a positional argument a word such as "FILE".
    std::string_view name;
    /// What the help calls its value; empty for a flag or a positional argument.
    std::string_view value = {};
    std::string_view help = {};
    bool isRequired = false;
    bool repeats = false;
    /// For a command's first argument: it may begin with a minus sign.
    bool isFreeText = false;
};

/// What the user gave a command. An option that was left out has no values.
class Arguments {
public:
    void set(const Option& option, std::vector<std::string> values);

    bool has(const Option& option) const { return !all(option).empty(); }
    /// Empty if it was left out.
    std::string text(const Option& option) const;
    const std::vector<std::string>& all(const Option& option) const;
    /// The items of all its values, which commas separate.
    std::vector<std::string> items(const Option& option) const;
    /// Throws unless it is a whole number from 1 to `most`.
    int count(const Option& option, int byDefault, int most) const;

    /// The name of an option for each time that it was given, in that order.
    std::vector<std::string_view> order;

private:
    std::map<std::string_view, std::vector<std::string>> values_;
};

struct Command {
    /// Empty for the one that runs when the user names none.
    std::string_view name;
    std::string_view summary;
    std::vector<Option> options;
    /// Ends its help.
    std::string_view examples;
    /// An Error that it throws is shown, and the exit status is BadInput.
    ExitStatus (*run)(const Arguments&, Console&);
};

}  // namespace tensorscope
