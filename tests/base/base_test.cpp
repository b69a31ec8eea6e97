#include "core/base/block_pool.h"
#include "core/base/error.h"
#include "core/base/heap.h"
#include "core/base/input_file.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/parse_number.h"
#include "core/base/progress.h"
#include "core/base/result.h"
#include "core/base/text.h"
#include "tests/support/checks.h"
#include "tests/support/scratch_folder.h"

#include <QTemporaryFile>

#include <random>
#include <thread>

using namespace tensorscope;

class BaseTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { setThreadCount(3); }

    void parallelForVisitsEachItemOnceEvenFromSeveralThreads() {
        std::array<std::vector<int>, 3> visits;
        {
            std::vector<std::jthread> callers;
            for (std::vector<int>& own : visits) {
                own.resize(1001);
                callers.emplace_back([&own] {
                    for (int round = 0; round < 200; ++round) {
                        parallelFor(std::ssize(own), 1000, [&](Index begin, Index end) {
                            parallelFor(end - begin, heavyItem, [&](Index first, Index last) {
                                std::for_each(own.begin() + begin + first, own.begin() + begin + last,
                                              [](int& n) { ++n; });
                            });
                        });
                    }
                });
            }
        }
        for (const std::vector<int>& own : visits) {
            QCOMPARE(own, std::vector<int>(1001, 200));
        }
    }

    void parallelForRethrowsAWorkersError() {
        VERIFY_ERROR(parallelFor(64, heavyItem, [](Index /*begin*/, Index end) { require(end < 64, "the last item"); }),
                     "the last item");
    }

    void cancelStopsAParallelFor() {
        Progress progress;
        const CancelScope scope(progress);
        std::atomic<int> pieces = 0;
        const auto outcome = attempt([&] {
            parallelFor(1000, heavyItem, [&](Index /*begin*/, Index /*end*/) {
                ++pieces;
                progress.cancel();
            });
        });
        QVERIFY(!outcome && outcome.error().cancelled);
        QVERIFY(pieces <= threadCount());
    }

    void impossibleMemoryIsRefused() { VERIFY_ERROR(allocateBytes(Index{1} << 50), "1.0 PiB of memory"); }

    void pooledBlocksNeverOverlapAndOutliveTheirPool() {
        std::mt19937 random(1);
        std::array<std::pair<std::shared_ptr<std::byte>, Index>, 90> blocks;
        {
            BlockPool pool;
            const BlockPool::Use use(&pool);
            for (int round = 0; round < 2000; ++round) {
                const std::size_t which = random() % blocks.size();
                auto& [bytes, size] = blocks[which];
                size = 1 + static_cast<Index>(random() % 200'000);
                bytes = allocateBytes(size);
                std::memset(bytes.get(), static_cast<int>(which), size);
            }
            std::fill_n(blocks.begin(), 70, std::pair(nullptr, 0));
        }
        for (std::size_t which = 70; which < blocks.size(); ++which) {
            const auto& [bytes, size] = blocks[which];
            QCOMPARE(std::count(bytes.get(), bytes.get() + size, static_cast<std::byte>(which)), size);
        }
    }

    void unwrittenTensorsCountAsTaken() {
        const Index share = availableMemory() / 5 * 3;
        const auto first = allocateBytes(share);
        VERIFY_ERROR(requireMemory(share), "of memory are needed, but only");
    }

    void theTightestControlGroupDecides() {
        const ScratchFolder root;
        root.write("proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 100 kB\n");
        QCOMPARE(availableMemory(root.path()), 102400);
        root.write("proc/self/cgroup", "1:cpu:/x\n0::/a/b\n");
        root.write("sys/fs/cgroup/a/b/memory.max", "max\n");
        root.write("sys/fs/cgroup/a/memory.max", "5000\n");
        root.write("sys/fs/cgroup/a/memory.current", "4000\n");
        root.write("sys/fs/cgroup/a/memory.stat", "anon 3000\ninactive_file 200\nactive_file 30\n");
        QCOMPARE(availableMemory(root.path()), 1230);
    }

    void aFileThatShrinksWhileOpenGivesAnError() {
        QTemporaryFile file;
        QVERIFY(file.open() && file.write("0123456789") == 10 && file.flush());
        const InputFile input(file.fileName().toStdString());
        QCOMPARE(input.read(2, 3), "234");
        QVERIFY(file.resize(4));
        VERIFY_ERROR(input.read(2, 3), "cut short");
        VERIFY_ERROR(InputFile("tests"), "not a regular file");
    }

    void printableEscapesWhatCouldSteerATerminal() {
        QCOMPARE(printable("caf\xc3\xa9 \x1b[2J\n\xff"), "caf\xc3\xa9 \\x1b[2J\\x0a\\xff");
    }

    void parsesOnlyAWholeTextAsANumber() {
        QVERIFY(parseNumber<int>("-12") == -12);
        QVERIFY(parseNumber<double>("2.5e1") == 25.0);
        for (const char* text : {"", "1 ", " 1", "+1", "1.5", "2147483648"}) {
            QVERIFY2(!parseNumber<int>(text), text);
        }
    }

    void suggestsNearNamesOnly() {
        const std::vector<std::string> names{"model/dense/kernel", "model/dense/bias", "logits"};
        QCOMPARE(didYouMean("Logit", names), " Did you mean 'logits'?");
        QCOMPARE(didYouMean("dense/kernal", names), " Did you mean 'model/dense/kernel'?");
        QCOMPARE(didYouMean("probabilities", names), "");
    }
};

QTEST_GUILESS_MAIN(BaseTest)
#include "base_test.moc"
