#pragma once

#include "core/base/progress.h"

#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <thread>

namespace tensorscope {

/// A command's standard output and error. On a terminal, it draws a bar for progress() once a job takes a while.
class Console {
public:
    Console();
    ~Console();

    Progress& progress() { return progress_; }

    /// To standard output, as it is: pass text from a model through printable() first. Throws if the write fails.
    void print(std::string_view text);
    /// To standard error, made printable.
    void error(std::string_view message);
    void notice(std::string_view message);
    void notices(std::span<const std::string> messages);

private:
    void report(std::string_view kind, std::string_view message);
    void drawUntil(const std::stop_token& stop);
    void eraseBar();

    Progress progress_;
    std::mutex mutex_;
    bool isBarShown_ = false;
    std::jthread painter_;
};

}  // namespace tensorscope
