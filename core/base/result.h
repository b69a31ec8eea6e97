#pragma once

#include <tl/expected.hpp>

#include <string>
#include <type_traits>

namespace tensorscope {

struct Failure {
    std::string message;
    bool cancelled = false;
};

/// How a job's outcome leaves its thread, or is stored. Inside a job, errors are thrown.
template <class T>
using Result = tl::expected<T, Failure>;

/// Describes the exception that is being handled.
Failure currentFailure();

template <class Work>
auto attempt(Work&& work) -> Result<std::invoke_result_t<Work>> {
    try {
        if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
            work();
            return {};
        } else {
            return work();
        }
    } catch (...) {
        return tl::unexpected(currentFailure());
    }
}

}  // namespace tensorscope
