#include "app/output/console.h"

#include "core/base/error.h"
#include "core/base/terminal.h"
#include "core/base/text.h"

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <cstring>
#include <utility>

namespace tensorscope {
namespace {

std::string barText(const Progress::Status& status) {
    constexpr int width = 30;
    const std::string stage = fmt::format("{:.40}", printable(status.stage));
    if (status.total <= 0) {
        return stage + "...";
    }
    const double share = std::clamp(static_cast<double>(status.done) / static_cast<double>(status.total), 0.0, 1.0);
    return fmt::format("{} [{:<{}}] {:3.0f}%", stage, std::string(static_cast<int>(share * width), '='), width,
                       share * 100);
}

}  // namespace

Console::Console() {
    if (isTerminal(stderr)) {
        painter_ = std::jthread([this](const std::stop_token& stop) { drawUntil(stop); });
    }
}

Console::~Console() {
    painter_ = {};
    eraseBar();
}

void Console::print(std::string_view text) {
    const std::lock_guard lock(mutex_);
    eraseBar();
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        fail("cannot write to standard output: {}", std::strerror(errno));
    }
}

void Console::error(std::string_view message) {
    report("error", message);
}

void Console::notice(std::string_view message) {
    report("note", message);
}

void Console::notices(std::span<const std::string> messages) {
    for (const std::string& message : messages) {
        notice(message);
    }
}

void Console::report(std::string_view kind, std::string_view message) {
    const std::lock_guard lock(mutex_);
    eraseBar();
    std::fputs(fmt::format("{}: {}\n", kind, printable(message)).c_str(), stderr);
}

void Console::drawUntil(const std::stop_token& stop) {
    using namespace std::chrono_literals;
    std::condition_variable_any never;
    std::unique_lock lock(mutex_);
    for (auto pause = 400ms; !never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }); pause = 100ms) {
        if (const Progress::Status status = progress_.status(); !status.stage.empty()) {
            std::fputs(fmt::format("\r{}\033[K", barText(status)).c_str(), stderr);
            isBarShown_ = true;
        }
    }
}

void Console::eraseBar() {
    if (std::exchange(isBarShown_, false)) {
        std::fputs("\r\033[K", stderr);
    }
}

}  // namespace tensorscope
