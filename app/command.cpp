#include "app/command.h"

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"

namespace tensorscope {

void Arguments::set(const Option& option, std::vector<std::string> values) {
    values_[option.name] = std::move(values);
}

std::string Arguments::text(const Option& option) const {
    return has(option) ? all(option).back() : std::string();
}

const std::vector<std::string>& Arguments::all(const Option& option) const {
    static const std::vector<std::string> none;
    const auto found = values_.find(option.name);
    return found == values_.end() ? none : found->second;
}

std::vector<std::string> Arguments::items(const Option& option) const {
    std::vector<std::string> found;
    for (const std::string& list : all(option)) {
        for (const std::string_view item : split(list, ',')) {
            found.emplace_back(trimmed(item));
        }
    }
    return found;
}

int Arguments::count(const Option& option, int byDefault, int most) const {
    if (!has(option)) {
        return byDefault;
    }
    const std::string given = text(option);
    const int number = parseNumber<int>(given).value_or(0);
    require(number >= 1 && number <= most, "{} takes a whole number from 1 to {}, not '{}'", option.name, most, given);
    return number;
}

}  // namespace tensorscope
