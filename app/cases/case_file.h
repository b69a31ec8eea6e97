#pragma once

#include "app/run_setup.h"
#include "core/analysis/comparison.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tensorscope {

/// What a case.json asks, with its paths resolved. docs/cli.md describes the keys.
struct Case {
    std::string folder;
    std::string model;
    std::string checkpoint;
    std::vector<std::string> tags;
    /// Its fetches are those of the run that must fail.
    RunDescription run;

    std::string expected;
    Tolerance tolerance;
    std::optional<std::vector<std::string>> errorTexts;
    /// Each as "dtype[shape]:crc32".
    std::map<std::string, std::string> digests;
    std::map<std::string, Shape> shapes;
    /// A JSON object; empty if there is none.
    std::string info;
};

Case readCase(const std::string& path);

/// The first member of the JSON object `expected` that `actual` lacks or has with another value; empty if none.
std::string describeJsonMismatch(const std::string& actual, const std::string& expected);

}  // namespace tensorscope
