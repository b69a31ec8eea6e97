#include "core/analysis/tensor_stream.h"

#include <utility>

namespace tensorscope {

TensorStream::TensorStream(std::function<void(Sink, Progress&)> work)
    : thread_([this, work = std::move(work)] {
          std::exception_ptr failure;
          try {
              work([this](const Item& item) { give(item); }, progress_);
          } catch (...) {
              failure = std::current_exception();
          }
          const std::lock_guard lock(mutex_);
          failure_ = std::move(failure);
          hasEnded_ = true;
          changed_.notify_all();
      }) {}

TensorStream::~TensorStream() {
    const std::lock_guard lock(mutex_);
    progress_.cancel();
    changed_.notify_all();
}

std::vector<TensorStream::Item> TensorStream::take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return bytes_ >= batchBytes || hasEnded_; });
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    bytes_ = 0;
    changed_.notify_all();
    return std::exchange(batch_, {});
}

void TensorStream::give(const Item& item) {
    std::unique_lock lock(mutex_);
    batch_.push_back(item);
    bytes_ += item.value.byteCount() + Index{sizeof(Item)};
    if (bytes_ >= batchBytes) {
        changed_.notify_all();
        changed_.wait(lock, [&] { return bytes_ < batchBytes || progress_.isCancelled(); });
    }
    progress_.check();
}

}  // namespace tensorscope
