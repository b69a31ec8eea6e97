// libFuzzer's entry points. It leaves alone our two flags: --target=NAME, and --seed=FOLDER, which writes the seeds.
#include "core/base/parallel.h"
#include "tests/fuzz/harness/graph_mutation.h"
#include "tests/fuzz/harness/targets.h"

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <span>

using namespace tensorscope;

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

namespace {

fuzz::Target target;

std::string flagValue(std::span<char*> arguments, std::string_view flag) {
    for (const std::string_view argument : arguments) {
        if (argument.starts_with(flag)) {
            return std::string(argument.substr(flag.size()));
        }
    }
    return {};
}

void mutateBytes(std::string& text) {
    const std::size_t size = text.size();
    text.resize(size + 16);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
    const std::span arguments(*words, *count);
    target = fuzz::targetNamed(flagValue(arguments, "--target="));
    setThreadCount(1);
    if (const std::filesystem::path folder = flagValue(arguments, "--seed="); !folder.empty()) {
        for (const std::string& seed : target.seeds()) {
            std::ofstream(folder / std::to_string(std::hash<std::string>()(seed)), std::ios::binary) << seed;
        }
        std::exit(0);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::clock_t start = std::clock();
    fuzz::feed(target, {reinterpret_cast<const char*>(data), size});
    // A slow input is not kept, or its offspring would take all the time.
    return std::clock() - start > CLOCKS_PER_SEC / 20 ? -1 : 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
    if (static_cast<int>(seed % 100) < target.graphMutations) {
        const auto mutated = fuzz::mutatedGraph({reinterpret_cast<const char*>(data), size}, seed, &mutateBytes);
        if (mutated && mutated->size() <= capacity) {
            return std::ranges::copy(*mutated, data).out - data;
        }
    }
    return LLVMFuzzerMutate(data, size, capacity);
}
