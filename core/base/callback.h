#pragma once

#include <utility>

namespace tensorscope {

template <class Signature>
class Callback;

/// A borrowed callable, for parameters. Unlike std::function it never allocates.
template <class Return, class... Args>
class Callback<Return(Args...)> {
public:
    template <class Callable>
    Callback(const Callable& callable)
        : callable_(&callable), call_([](const void* target, Args... arguments) -> Return {
              return (*static_cast<const Callable*>(target))(std::forward<Args>(arguments)...);
          }) {}

    Return operator()(Args... arguments) const { return call_(callable_, std::forward<Args>(arguments)...); }

private:
    const void* callable_;
    Return (*call_)(const void*, Args...);
};

}  // namespace tensorscope
