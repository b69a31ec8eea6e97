#pragma once

#include <fmt/format.h>

#include <exception>
#include <stdexcept>
#include <string>

namespace tensorscope {

/// Bad input or a job that cannot be done. The message is for the user.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Unwinds a job that the user stopped. It is no Error, so that nothing handles it as one.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "cancelled"; }
};

[[noreturn]] void throwError(fmt::string_view format, fmt::format_args arguments);

template <class... Args>
[[noreturn]] void fail(fmt::format_string<const Args&...> format, const Args&... arguments) {
    throwError(format, fmt::make_format_args(arguments...));
}

template <class... Args>
void require(bool condition, fmt::format_string<const Args&...> format, const Args&... arguments) {
    if (!condition) [[unlikely]] {
        throwError(format, fmt::make_format_args(arguments...));
    }
}

/// Runs `work`, and puts "`subject`: " in front of the message of any Error.
template <class Work>
decltype(auto) withSubject(std::string_view subject, Work&& work) {
    try {
        return work();
    } catch (const Error& error) {
        fail("{}: {}", subject, error.what());
    }
}

}  // namespace tensorscope
