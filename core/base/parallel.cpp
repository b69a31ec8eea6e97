#include "core/base/parallel.h"

#include "core/base/checked_math.h"
#include "core/base/denormals.h"
#include "core/base/progress.h"

#include <pthread.h>
#include <sched.h>
#include <xmmintrin.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace tensorscope {
namespace {

/// Below this many operations, handing work to another core costs more than it saves.
constexpr std::int64_t smallestPieceCost = 16'000;
/// Pieces end at least this often, so that Cancel is noticed.
constexpr std::int64_t largestPieceCost = 50'000'000;
constexpr std::int64_t piecesPerThread = 8;
/// Waking a sleeping thread takes longer than most ops, so a worker waits this long for the next one awake.
constexpr std::chrono::microseconds spinTime{300};

thread_local const Progress* currentProgress = nullptr;

/// Each thread starts on its own run of pieces, so that consecutive ops find their data in the same core's cache,
/// and then helps with the others' runs.
struct alignas(64) Share {
    std::atomic<std::int64_t> next = 0;
    std::int64_t end = 0;
};

struct Job {
    Callback<void(std::int64_t, std::int64_t)> work;
    std::int64_t count;
    std::int64_t pieceSize;
    const Progress* progress;
    bool flushesDenormals = DenormalScope::isFlushing();
    std::atomic<bool> failed = false;
    std::exception_ptr failure = nullptr;
};

class ThreadPool {
public:
    explicit ThreadPool(int threads) : shares_(threads) {
        for (int thread = 1; thread < threads; ++thread) {
            workers_.emplace_back([this, thread] { serve(thread); });
        }
    }

    ~ThreadPool() {
        stopping_ = true;
        ++generation_;
        generation_.notify_all();
    }

    /// False if the pool is busy with another job.
    bool tryRun(Job& job) {
        if (busy_.load(std::memory_order_relaxed) || busy_.exchange(true, std::memory_order_acquire)) {
            return false;
        }
        keepWorkersOffThisCore();
        const std::int64_t pieces = divideRoundingUp(job.count, job.pieceSize);
        const std::int64_t threads = std::ssize(shares_);
        for (std::int64_t thread = 0; thread < threads; ++thread) {
            shares_[thread].next.store(pieces * thread / threads, std::memory_order_relaxed);
            shares_[thread].end = pieces * (thread + 1) / threads;
        }
        job_ = &job;
        ++generation_;
        generation_.notify_all();
        work(job, 0);
        job_ = nullptr;
        for (int spins = 0; helpers_ > 0; ++spins) {
            spins < 4096 ? _mm_pause() : std::this_thread::yield();
        }
        busy_.store(false, std::memory_order_release);
        return true;
    }

private:
    /// Linux may start or wake a worker on its caller's core and leave it there for longer than a whole run.
    void keepWorkersOffThisCore() {
        const int core = sched_getcpu();
        cpu_set_t others;
        if (std::exchange(callersCore_, core) == core || sched_getaffinity(0, sizeof others, &others) != 0) {
            return;
        }
        CPU_CLR(core, &others);
        for (std::jthread& worker : workers_) {
            pthread_setaffinity_np(worker.native_handle(), sizeof others, &others);  // refused if there are none
        }
    }

    void serve(int thread) {
        for (int seen = 0; !stopping_;) {
            awaitChange(seen);
            seen = generation_;
            // Announced before looking, so that the caller cannot leave while its job is in use here.
            ++helpers_;
            if (Job* job = job_) {
                const DenormalScope asTheCaller(job->flushesDenormals);
                currentProgress = job->progress;
                work(*job, thread);
            }
            --helpers_;
        }
    }

    void awaitChange(int seen) {
        const auto deadline = std::chrono::steady_clock::now() + spinTime;
        for (int spins = 1; generation_.load(std::memory_order_relaxed) == seen; ++spins) {
            _mm_pause();
            if (spins % 64 == 0 && std::chrono::steady_clock::now() > deadline) {
                generation_.wait(seen);
            }
        }
    }

    void work(Job& job, int thread) {
        try {
            for (std::size_t turn = 0; turn < shares_.size(); ++turn) {
                Share& share = shares_[(thread + turn) % shares_.size()];
                for (std::int64_t piece = share.next++; piece < share.end && !job.failed; piece = share.next++) {
                    checkCancelled();
                    job.work(piece * job.pieceSize, std::min(job.count, (piece + 1) * job.pieceSize));
                }
            }
        } catch (...) {
            if (!job.failed.exchange(true)) {
                job.failure = std::current_exception();
            }
        }
    }

    std::vector<Share> shares_;
    alignas(64) std::atomic<int> generation_ = 0;
    std::atomic<Job*> job_ = nullptr;
    std::atomic<bool> stopping_ = false;
    alignas(64) std::atomic<int> helpers_ = 0;
    alignas(64) std::atomic<bool> busy_ = false;
    int callersCore_ = -1;
    std::vector<std::jthread> workers_;
};

int coreCount() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

struct Threads {
    int count = coreCount();
    std::once_flag started;
    std::unique_ptr<ThreadPool> pool;
};

std::unique_ptr<Threads>& threads() {
    static auto instance = std::make_unique<Threads>();
    return instance;
}

ThreadPool& pool() {
    Threads& shared = *threads();
    std::call_once(shared.started, [&] { shared.pool = std::make_unique<ThreadPool>(shared.count); });
    return *shared.pool;
}

}  // namespace

void parallelFor(std::int64_t count, std::int64_t itemCost, Callback<void(std::int64_t, std::int64_t)> work) {
    if (count <= 0) {
        return;
    }
    itemCost = std::max<std::int64_t>(itemCost, 1);
    const std::int64_t smallest = divideRoundingUp(smallestPieceCost, itemCost);
    if (count < 2 * smallest) {
        work(0, count);
        return;
    }
    const std::int64_t largest = divideRoundingUp(largestPieceCost, itemCost);
    const std::int64_t even = divideRoundingUp(count, piecesPerThread * threadCount());
    Job job{work, count, std::clamp(even, smallest, largest), currentProgress};
    if (threadCount() > 1 && pool().tryRun(job)) {
        if (job.failure) {
            std::rethrow_exception(job.failure);
        }
        return;
    }
    for (std::int64_t begin = 0; begin < count; begin += largest) {
        checkCancelled();
        work(begin, std::min(count, begin + largest));
    }
}

int threadCount() {
    return threads()->count;
}

void setThreadCount(int count) {
    constexpr int maxThreads = 1024;
    require(count >= 1 && count <= maxThreads, "the number of threads must be from 1 to {}, not {}", maxThreads, count);
    threads() = std::make_unique<Threads>();
    threads()->count = count;
}

CancelScope::CancelScope(const Progress& progress) : outer_(std::exchange(currentProgress, &progress)) {}

CancelScope::~CancelScope() {
    currentProgress = outer_;
}

void checkCancelled() {
    if (currentProgress != nullptr) {
        currentProgress->check();
    }
}

}  // namespace tensorscope
