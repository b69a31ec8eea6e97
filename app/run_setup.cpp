#include "app/run_setup.h"

#include "app/model_options.h"
#include "core/base/paths.h"
#include "core/expression/typed_value.h"
#include "core/formats/example_input.h"
#include "core/model/graph_view.h"
#include "core/model/input_search.h"
#include "core/model/tracing.h"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace tensorscope {
namespace {

bool wantsDefaultFetches(const RunDescription& description) {
    return !description.fetchesLater && description.fetches.empty() &&
           (description.targets.empty() || description.fetchesAll);
}

/// A run that names its own tensors needs no entry point, and is spared the search for a likely one.
EntryPoint entryPointFor(const Network& network, const RunDescription& description) {
    const std::vector<Signature>& signatures = network.metaGraph().signatures;
    const bool hasDefault =
        signatures.size() == 1 || std::ranges::find(signatures, "serving_default", &Signature::key) != signatures.end();
    if (!description.signature.empty() || hasDefault || wantsDefaultFetches(description)) {
        return network.entryPointToRun(description.signature);
    }
    return {};
}

/// Where the `=` of NAME=VALUE is. One in a file's name or after an initializer's keyword does not count.
std::size_t endOfName(const std::string& given) {
    const std::size_t equals = given.find('=');
    const std::string name = given.substr(0, equals);
    return isFile(given) || std::ranges::count(name, '(') != std::ranges::count(name, ')') ? std::string::npos : equals;
}

std::string inputsText(const EntryPoint& entry) {
    constexpr std::size_t mostListed = 8;
    std::vector<std::string_view> names;
    for (const Endpoint& input : std::span(entry.inputs).first(std::min(entry.inputs.size(), mostListed))) {
        names.push_back(input.name);
    }
    return names.empty() ? "The model has no inputs"
                         : fmt::format("The model takes '{}'{}", fmt::join(names, "', '"),
                                       entry.inputs.size() > mostListed ? " and more" : "");
}

/// Speaks of the entry point's names, where the engine knows only nodes.
void requireInputs(const Network& network, const EntryPoint& entry, const Job& job) {
    const std::vector<Output> fed = fedTensorsOf(job);
    std::vector<Endpoint> unfed = entry.inputs;
    std::erase_if(unfed, [isFed = std::set(fed.begin(), fed.end())](const Endpoint& input) {
        return input.hasDefault || isFed.contains(input.tensor);
    });
    if (unfed.empty()) {
        return;
    }
    const std::vector<NodeId> path = nodesNeededFor(network.graph(), job.fetches, fed);
    const std::unordered_set<NodeId> needed(path.begin(), path.end());
    std::vector<std::string> missing;
    for (const Endpoint& input : unfed) {
        if (!needed.contains(input.tensor.node)) {
            continue;
        }
        if (input.replacesPipeline || isPlaceholder(network.graph()[input.tensor.node])) {
            missing.push_back(fmt::format("'{}' ({} {}{})", input.name, input.dtype, likelyShape(input),
                                          input.replacesPipeline ? ", in place of the input pipeline" : ""));
        }
    }
    require(missing.empty(),
            "no value was given for the input{} {}; feed one with --input NAME=VALUE, where VALUE is a file, numbers, "
            "zeros, ones or random",
            missing.size() == 1 ? "" : "s", fmt::to_string(fmt::join(missing, ", ")));
}

}  // namespace

RunSetup::RunSetup(const NetworkPointer& network, const RunDescription& description, Progress& progress)
    : session_(network), entry_(entryPointFor(*network, description)) {
    addInputs(description, progress);
    if (!description.features.empty()) {
        addExample(description);
    }
    addFetches(description);
    for (const std::string& name : description.targets) {
        job_.targets.push_back(network->findNode(name, entry_.outputs));
    }
    if (wantsDefaultFetches(description)) {
        requireInputs(*network, entry_, job_);
    }
    if (description.initializes) {
        std::ranges::copy(session_.initialize(progress, job_.inputs), std::back_inserter(notices_));
        if (description.restores) {
            session_.restore();
        }
    }
}

Tensors RunSetup::run(Progress& progress) {
    return std::exchange(hasRun_, true) ? session_.repeat(progress) : session_.run(job_, progress);
}

Tensors RunSetup::fetch(const std::vector<Output>& tensors, Progress& progress) {
    job_.fetches = tensors;
    job_.allowDeadFetches = true;
    requireInputs(session_.network(), entry_, job_);
    return session_.run(job_, progress);
}

std::vector<NamedTensor> RunSetup::named(const Tensors& results) const {
    std::vector<NamedTensor> tensors;
    for (std::size_t i = 0; i < names_.size(); ++i) {
        if (results[i]) {
            tensors.push_back({names_[i], results[i]});
        }
    }
    return tensors;
}

void RunSetup::addInputs(const RunDescription& description, Progress& progress) {
    const Network& network = session_.network();
    MediaOptions media = description.media;
    media.graph = network.graphPointer();
    media.tell = [this](const std::string& notice) { notices_.push_back(notice); };
    const std::vector<Endpoint> shaped = withGivenShapes(network, entry_, description.shapes);
    for (const std::string& given : description.inputs) {
        const std::size_t equals = endOfName(given);
        const bool isNamed = equals != std::string::npos;
        Endpoint input = isNamed ? inputNamed(given.substr(0, equals)) : onlyInput(given);
        if (const auto same = std::ranges::find(shaped, input.tensor, &Endpoint::tensor); same != shaped.end()) {
            input.shape = same->shape;
        }
        const std::string value = isNamed ? given.substr(equals + 1) : given;
        job_.inputs.push_back({input, inputValue(value, input, progress, media, network.model())});
    }
    if (!description.inputsFile.empty()) {
        addInputsFile(description.inputsFile, progress);
    }
}

void RunSetup::addInputsFile(const std::string& path, Progress& progress) {
    const TensorStorePointer archive = openInputs(path, progress);
    const std::vector<Input> given = job_.inputs;
    for (const Input& input :
         withSubject(path, [&] { return inputsFrom(archive->tensors(), session_.network(), entry_); })) {
        const auto isSame = [&](const Input& other) {
            return other.endpoint.tensor == input.endpoint.tensor &&
                   (input.endpoint.tensor.node != noNode || other.endpoint.name == input.endpoint.name);
        };
        if (std::ranges::none_of(given, isSame)) {
            job_.inputs.push_back(input);
        }
    }
}

void RunSetup::addExample(const RunDescription& description) {
    FeatureTexts texts;
    for (const std::string& given : description.features) {
        const std::size_t equals = given.find('=');
        require(equals != std::string::npos, "--feature takes NAME=VALUES, not '{}'", given);
        texts[given.substr(0, equals)] = given.substr(equals + 1);
    }
    const Network& network = session_.network();
    const std::map<Output, ExampleForm> forms = exampleFormsOf(network.graph());
    const std::vector<Output> fed = fedTensorsOf(job_);
    for (const Endpoint& input : usualEntry().inputs) {
        if (forms.contains(input.tensor) && std::ranges::find(fed, input.tensor) == fed.end()) {
            job_.inputs.push_back({input, forms.at(input.tensor).filledIn(texts, input)});
            return;
        }
    }
    fail("--feature needs an input that the graph parses as a tf.Example, and that nothing else feeds");
}

void RunSetup::addFetches(const RunDescription& description) {
    const Network& network = session_.network();
    std::unordered_set<std::string> taken;
    const auto add = [&](const std::string& name, Output tensor) {
        if (taken.insert(name).second) {
            names_.push_back(name);
            job_.fetches.push_back(tensor);
        }
    };
    std::vector<std::string> wanted = description.fetches;
    std::vector<Output> outputs;
    for (const std::string& name : wanted) {
        outputs.push_back(network.findTensor(name, entry_.outputs));
    }
    if (wantsDefaultFetches(description)) {
        require(!entry_.outputs.empty(), "{} has no output to fetch by default; name one with --fetch or --target",
                network.model()->path);
        for (const Endpoint& output : entry_.outputs) {
            wanted.push_back(output.name);
            outputs.push_back(network.findTensor(output.name, std::span(&output, 1)));
        }
        job_.allowDeadFetches = entry_.key.empty();  // a guessed output may lie in a branch
    }
    if (description.fetchesAll) {
        job_.allowDeadFetches = true;
        const std::unordered_set<std::string_view> isWanted(wanted.begin(), wanted.end());
        for (const Output tensor : tensorsOnTheWay(network, outputs, fedTensorsOf(job_))) {
            if (const std::string name = network.graph().tensorName(tensor); !isWanted.contains(name)) {
                add(name, tensor);
            }
        }
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        add(wanted[i], outputs[i]);
    }
}

const EntryPoint& RunSetup::usualEntry() const {
    if (!entry_.inputs.empty()) {
        return entry_;
    }
    const Network& network = session_.network();
    return network.metaGraph().signatures.empty() ? network.entryPointToRun() : network.entryPoints().front();
}

Endpoint RunSetup::inputNamed(const std::string& name) const {
    try {
        return findInput(session_.network(), name, entry_);
    } catch (const Error& error) {
        const std::string_view message = error.what();
        fail("{}{} {}", message, message.ends_with('?') ? "" : ".", inputsText(usualEntry()));
    }
}

Endpoint RunSetup::onlyInput(const std::string& value) const {
    std::vector<Endpoint> needed = usualEntry().inputs;
    if (needed.size() > 1) {
        std::erase_if(needed, [](const Endpoint& input) { return input.hasDefault; });
    }
    require(needed.size() == 1, "--input needs a name here, as in NAME={}. {}", value, inputsText(usualEntry()));
    return needed.front();
}

}  // namespace tensorscope
