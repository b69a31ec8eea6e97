#pragma once

#include "core/base/callback.h"
#include "core/base/progress.h"
#include "core/tensor/tensor.h"

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tensorscope {

/// The tensors that some work gives on a thread of its own. The work pauses while a few megabytes of them wait, so
/// two runs can go side by side without either being held whole.
class TensorStream {
public:
    struct Item {
        /// Tells the taker which tensor it is.
        std::size_t id;
        Tensor value;
    };
    using Sink = Callback<void(const Item&)>;
    static constexpr Index batchBytes = Index{4} << 20;

    explicit TensorStream(std::function<void(Sink, Progress&)> work);
    /// Cancels the work, and waits for it.
    ~TensorStream();

    /// Waits for the next few, of which there are none once the work has ended. Throws what the work threw.
    std::vector<Item> take();

private:
    void give(const Item& item);

    Progress progress_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<Item> batch_;
    Index bytes_ = 0;
    bool hasEnded_ = false;
    std::exception_ptr failure_;
    std::jthread thread_;
};

}  // namespace tensorscope
