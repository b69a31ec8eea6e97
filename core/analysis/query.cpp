#include "core/analysis/query.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <optional>

namespace tensorscope {
namespace {

using Field = SearchField;

struct Filter {
    std::string_view name;
    Field field;
};

constexpr std::array<Filter, 7> filters{{{"name", Field::Name},
                                         {"op", Field::Op},
                                         {"attr", Field::Attribute},
                                         {"dtype", Field::DType},
                                         {"shape", Field::Shape},
                                         {"input", Field::Input},
                                         {"device", Field::Device}}};

/// Cuts at spaces, but not at those in quotes or brackets.
std::vector<std::string> termsIn(std::string_view text) {
    std::vector<std::string> terms(1);
    char closing = 0;
    char previous = 0;
    for (const char letter : text) {
        const bool isEscaped = previous == '\\';
        previous = isEscaped ? '\0' : letter;
        if (closing == 0 && !isEscaped && std::string_view(" \t\r\n").find(letter) != std::string_view::npos) {
            terms.emplace_back();
            continue;
        }
        terms.back() += letter;
        if (!isEscaped && closing == 0) {
            closing = letter == '"' ? '"' : letter == '[' ? ']' : '\0';
        } else if (!isEscaped && letter == closing) {
            closing = 0;
        }
    }
    std::erase(terms, "");
    return terms;
}

std::optional<Field> fieldNamed(std::string name) {
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    const auto* found = std::ranges::find(filters, name, &Filter::name);
    return found != filters.end() ? std::optional(found->field) : std::nullopt;
}

[[noreturn]] void refuseFilter(const std::string& name) {
    std::string known;
    for (const Filter& filter : filters) {
        known += fmt::format(" {}:", filter.name);
    }
    fail("there is no filter '{}:', only{}", name, known);
}

/// For sizes or numbers as people type them, such as "[?, 224", "[1,2,2,1]" or "3x3". Without brackets they may
/// stand anywhere in a list. A list that is still being typed matches those that start so.
std::optional<std::string> listPattern(const std::string& text) {
    static const RE2 list(R"((?i)(\[?)((?:none|[-\d?*,x× ])*)(\]?))");
    static const RE2 element(R"((?i)(none|-?\d+|[?*]))");
    std::string opening, inside, closing;
    if (!RE2::FullMatch(text, list, &opening, &inside, &closing)) {
        return std::nullopt;
    }
    std::string pattern;
    re2::StringPiece rest(inside);
    for (std::string size; RE2::FindAndConsume(&rest, element, &size);) {
        const bool isUnknown = size == "?" || size == "-1" || std::isalpha(size[0]) != 0;
        pattern += (pattern.empty() ? "" : ", ") + (size == "*" ? R"([^,\]\n]+)" : isUnknown ? R"((?:\?|-1))" : size);
    }
    return (opening.empty() ? R"([\[ ])" : R"(\[)") + pattern +
           (!closing.empty()  ? R"(\])"
            : opening.empty() ? R"([,\]])"
                              : "");
}

/// The regular expression that a term's value stands for.
std::string patternFor(const std::string& value, std::optional<Field> field) {
    static const RE2 quoted(R"re("([^"]*)"?)re");
    static const RE2 assignment(R"(([^=]*=)(["\[].*))");
    static const RE2 sizes(R"(\[.*|[\d?]+([x×,][\d?]+)+)");
    static const RE2 tensorName(R"((.+)(:\d+))");
    std::string first, second;
    if (RE2::FullMatch(value, quoted, &first)) {
        return RE2::QuoteMeta(first);
    }
    if (RE2::FullMatch(value, assignment, &first, &second)) {
        return first + patternFor(second, field);
    }
    if (field == Field::Shape || RE2::FullMatch(value, sizes)) {
        if (const std::optional<std::string> list = listPattern(value)) {
            // Conv2d_3x3 is a name.
            return value.starts_with('[') || field == Field::Shape ? *list : *list + '|' + RE2::QuoteMeta(value);
        }
    }
    return RE2::FullMatch(value, tensorName, &first, &second) ? first + "(?:" + second + "|$)" : value;
}

std::vector<Field> fieldsFor(const std::string& value, std::optional<Field> field) {
    std::vector<Field> fields = field ? std::vector{*field} : std::vector{Field::Name,  Field::Op,    Field::DType,
                                                                          Field::Shape, Field::Other, Field::Attribute};
    if (fields[0] == Field::Name && value.find('/') != std::string::npos) {
        fields.insert(fields.begin() + 1, Field::FullName);
    }
    return fields;
}

RE2::Options patternOptions() {
    RE2::Options options;
    options.set_case_sensitive(false);
    options.set_log_errors(false);
    options.set_never_nl(true);
    return options;
}

/// Those that start with _ are TensorFlow's notes, which repeat names and shapes.
std::string attributeLines(const Node& node) {
    std::string text;
    const auto add = [&](std::string_view name, const AttributeValue& value) {
        const auto* string = std::get_if<std::string>(&value);
        text.append(name).append("=").append(string != nullptr ? *string : attributeText(value)).append("\n");
    };
    for (const Attribute& attribute : node.attributes.all()) {
        if (!attribute.name.starts_with('_')) {
            add(attribute.name, attribute.value);
        }
    }
    if (node.op != nullptr) {
        for (const AttributeDef& def : node.op->attributeDefs) {
            if (def.byDefault && node.attributes.find(def.name) == nullptr) {
                add(def.name, *def.byDefault);
            }
        }
    }
    return text;
}

}  // namespace

struct Query::Term {
    Term(const std::string& value, std::optional<Field> field, bool negated)
        : pattern("(?m)" + patternFor(value, field), patternOptions()),
          fields(fieldsFor(value, field)),
          isNegated(negated),
          isAnchored(field == Field::Op || field == Field::DType) {
        const std::string& why = pattern.error();
        require(pattern.ok(), "'{}' is not a regular expression: {}. In quotes, it is plain text.", value,
                why.substr(0, why.find(':')));
    }

    bool isIn(std::string_view text) const {
        if (!isAnchored) {
            return !text.empty() && RE2::PartialMatch(text, pattern);
        }
        return std::ranges::any_of(split(text, '\n'), [&](std::string_view line) {
            return pattern.Match(line, 0, line.size(), RE2::ANCHOR_START, nullptr, 0);
        });
    }

    RE2 pattern;
    std::vector<Field> fields;
    bool isNegated;
    /// A type must begin so, or Mul would find MatMul, and int8 uint8.
    bool isAnchored;
};

Query::Query(std::string_view text) {
    // A colon before digits is that of a tensor's name, unless the word is a filter.
    static const RE2 filtered(R"((?s)([A-Za-z]+):(.*))");
    static const RE2 digits(R"(\d*)");
    for (std::string term : termsIn(text)) {
        const bool isNegated = term.starts_with('-');
        term.erase(0, isNegated ? 1 : 0);
        std::optional<Field> field;
        if (std::string name, value; RE2::FullMatch(term, filtered, &name, &value)) {
            field = fieldNamed(name);
            if (field) {
                term = value;
            } else if (value.empty()) {
                term = name;
            } else if (!RE2::FullMatch(value, digits)) {
                refuseFilter(name);
            }
        }
        if (!term.empty()) {
            terms_.push_back(std::make_shared<const Term>(term, field, isNegated));
        }
    }
}

bool Query::matches(Texts textOf) const {
    std::array<std::optional<std::string>, static_cast<std::size_t>(Field::Device) + 1> texts;
    return std::ranges::all_of(terms_, [&](const std::shared_ptr<const Term>& term) {
        return term->isNegated != std::ranges::any_of(term->fields, [&](Field field) {
                   std::optional<std::string>& text = texts[static_cast<std::size_t>(field)];
                   if (!text) {
                       text = textOf(field);
                   }
                   return term->isIn(*text);
               });
    });
}

std::string searchText(const Graph& graph, NodeId id, const NodeFacts& facts, SearchField field) {
    const Node& node = graph[id];
    std::string lines;
    switch (field) {
        case Field::Name:
        case Field::FullName:
            return node.name;
        case Field::Op:
            return node.opName;
        case Field::Attribute:
            return attributeLines(node);
        case Field::Device:
            return node.device;
        case Field::DType:
        case Field::Shape:
            for (const Fact& output : facts.outputs) {
                const Fact& fact = output.dtype == DType::Resource && output.content ? *output.content : output;
                lines += (field == Field::Shape ? fact.shape.text() : nameOf(fact.dtype)) + '\n';
            }
            break;
        case Field::Input:
            for (const std::string& input : graph.inputNames(id)) {
                lines += input + '\n';
            }
            break;
        case Field::Other:
            break;
    }
    return lines;
}

}  // namespace tensorscope
