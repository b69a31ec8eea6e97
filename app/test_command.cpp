#include "app/cases/case_checks.h"
#include "app/commands.h"
#include "app/model_options.h"
#include "app/output/json.h"
#include "core/base/atomic_files.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

constexpr Option foldersOption{
    .name = "FOLDER", .help = "Where to look for case.json files, at any depth", .isRequired = true, .repeats = true};
constexpr Option junitOption{"--junit", "OUT", "Also write the results as JUnit XML"};

struct Verdict {
    std::string name;
    std::vector<std::string> failures;
    double seconds = 0;
};

std::set<fs::path> findCases(std::span<const std::string> folders) {
    std::set<fs::path> cases;
    for (const std::string& folder : folders) {
        std::error_code error;
        bool hasCase = false;
        for (fs::recursive_directory_iterator entry(folder, error); !error && entry != end(entry);
             entry.increment(error)) {
            if (entry->path().filename() == "case.json") {
                cases.insert(entry->path());
                hasCase = true;
            }
        }
        require(!error, "cannot search {}: {}", folder, error.message());
        require(hasCase, "there is no case.json in or below {}", folder);
    }
    return cases;
}

std::string xmlText(std::string_view text) {
    std::string escaped;
    for (const char letter : printable(text)) {
        const bool isMarkup = std::string_view("<>&\"").find(letter) != std::string_view::npos;
        escaped += isMarkup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
    }
    return escaped;
}

std::string junitReport(const std::vector<Verdict>& verdicts, std::ptrdiff_t failed) {
    std::string xml = fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"tensorscope\" tests=\"{}\" failures=\"{}\">\n",
        verdicts.size(), failed);
    for (const auto& [name, failures, seconds] : verdicts) {
        xml += fmt::format(R"(  <testcase classname="tensorscope" name="{}" time="{:.3f}">)", xmlText(name), seconds);
        if (!failures.empty()) {
            xml += fmt::format("<failure message=\"{}\"/>", xmlText(fmt::to_string(fmt::join(failures, "; "))));
        }
        xml += "</testcase>\n";
    }
    return xml + "</testsuite>\n";
}

Json verdictJson(const Verdict& verdict) {
    return Json::object(
        {{"name", verdict.name}, {"failures", Json::array(verdict.failures)}, {"seconds", verdict.seconds}});
}

ExitStatus runCases(const Arguments& arguments, Console& console) {
    const std::set<fs::path> cases = findCases(arguments.all(foldersOption));
    console.progress().begin("Testing", std::ssize(cases));
    std::vector<Verdict> verdicts;
    for (const fs::path& path : cases) {
        Progress unseen;
        const auto start = std::chrono::steady_clock::now();
        Verdict& verdict =
            verdicts.emplace_back(Verdict{path.parent_path(), failuresOfCase(fs::absolute(path), unseen)});
        verdict.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        for (const std::string& failure : verdict.failures) {
            console.print(arguments.has(jsonOption) ? "" : printable(verdict.name + " " + failure) + "\n");
        }
        console.progress().advance();
    }

    const auto failed =
        std::ranges::count_if(verdicts, [](const Verdict& verdict) { return !verdict.failures.empty(); });
    const auto passed = std::ssize(verdicts) - failed;
    if (arguments.has(junitOption)) {
        writeAtomically(arguments.text(junitOption), std::string_view(junitReport(verdicts, failed)));
    }
    console.print(
        arguments.has(jsonOption)
            ? Json::object({{"cases", Json::array(verdicts, verdictJson)}, {"passed", passed}, {"failed", failed}})
                  .line()
            : fmt::format("{} passed, {} failed\n", passed, failed));
    return failed == 0 ? ExitStatus::Fine : ExitStatus::Finding;
}

}  // namespace

Command testCommand() {
    return {"test",
            "Check models against recorded cases",
            {foldersOption, junitOption, jsonOption},
            "  tensorscope test cases --junit results.xml\n\n"
            "A case is a folder with a case.json, such as\n"
            R"(  {"model": "model.pb", "inputs": "inputs.npz", "expected": "expected.npz", "rtol": 1e-4})",
            runCases};
}

}  // namespace tensorscope
