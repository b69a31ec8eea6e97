#include "core/base/atomic_files.h"
#include "core/base/error.h"
#include "core/base/input_file.h"
#include "tests/support/checks.h"
#include "tests/support/scratch_folder.h"

#include <QScopeGuard>

#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

using namespace tensorscope;
namespace fs = std::filesystem;

namespace {

const QString oldModel = "old graph|old index|old shard|-|-|notes";
const QString newModel = "new graph|new index|-|new data|new words|notes";

void writeOldModel(const ScratchFolder& folder) {
    folder.write("graph", "old graph");
    folder.write("variables/index", "old index");
    folder.write("variables/shard", "old shard");
    folder.write("notes", "notes");
}

void stageNewModel(AtomicFiles& files, const ScratchFolder& folder) {
    files.addFolder(folder.path());
    files.write(folder.path("variables/data"), "new data");
    files.write(folder.path("variables/index"), "new index");
    files.remove(folder.path("variables/index"));
    files.remove(folder.path("variables/shard"));
    files.write(folder.path("assets/words"), "new words");
    files.write(folder.path("graph"), "new graph");
}

void saveNewModel(const ScratchFolder& folder) {
    AtomicFiles files;
    stageNewModel(files, folder);
    files.commit();
}

/// What another program would find.
QString modelIn(const ScratchFolder& folder) {
    QStringList contents;
    for (const char* name :
         {"graph", "variables/index", "variables/shard", "variables/data", "assets/words", "notes"}) {
        contents << QString::fromStdString(fs::exists(folder.path(name)) ? folder.read(name) : "-");
    }
    return contents.join('|');
}

/// Runs `work` in a child process, and calls `goesOn` while that stands before or after each of its system calls.
/// The child is killed when `goesOn` gives false. Returns false if this system lets no process be traced.
bool stepThrough(Callback<void()> work, Callback<bool()> goesOn) {
    const pid_t child = fork();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0) {
            raise(SIGSTOP);
            errorOf(work);
        }
        _exit(0);
    }
    bool wasTraced = false;
    for (int status = 0; waitpid(child, &status, 0) == child && WIFSTOPPED(status); wasTraced = true) {
        if (goesOn()) {
            ptrace(PTRACE_SYSCALL, child, nullptr, nullptr);
        } else {
            kill(child, SIGKILL);
        }
    }
    return wasTraced;
}

}  // namespace

class AtomicFilesTest : public QObject {
    Q_OBJECT

private slots:
    void changesSeveralFilesAndLeavesNothingElse() {
        const ScratchFolder folder;
        writeOldModel(folder);
        fs::permissions(folder.path("graph"), fs::perms::owner_read | fs::perms::owner_write);
        const InputFile open(folder.path("graph"));
        saveNewModel(folder);
        QCOMPARE(modelIn(folder), newModel);
        QCOMPARE(folder.names().join(' '), "assets assets/words graph notes variables variables/data variables/index");
        QVERIFY(!fs::is_symlink(folder.path("graph")));
        QCOMPARE(fs::status(folder.path("graph")).permissions(), fs::perms::owner_read | fs::perms::owner_write);
        QCOMPARE(open.readAll(), "old graph");
        QCOMPARE(errorOf([&] { open.requireUnchanged(); }), "");
    }

    void isOldOrNewAtEveryMoment() {
        const ScratchFolder folder;
        writeOldModel(folder);
        QStringList seen;
        const auto look = [&] {
            seen << modelIn(folder);
            return true;
        };
        if (!stepThrough([&] { saveNewModel(folder); }, look)) {
            QSKIP("processes cannot be traced here");
        }
        seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
        QCOMPARE(seen, (QStringList{oldModel, newModel}));
    }

    void aSaveKilledHalfwayCanBeRepeated() {
        const ScratchFolder folder;
        writeOldModel(folder);
        if (!stepThrough([&] { saveNewModel(folder); }, [&] { return !fs::is_symlink(folder.path("assets/words")); })) {
            QSKIP("processes cannot be traced here");
        }
        QVERIFY(fs::is_symlink(folder.path("variables/index")));
        QCOMPARE(modelIn(folder), oldModel);
        saveNewModel(folder);
        QCOMPARE(modelIn(folder), newModel);
    }

    void aFullDiskLeavesTheOldFiles() {
        const ScratchFolder folder;
        writeOldModel(folder);
        const QStringList before = folder.names();
        const QString error = errorOf([&] {
            rlimit usual{};
            getrlimit(RLIMIT_FSIZE, &usual);
            const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_FSIZE, &usual); });
            const rlimit small{1000, usual.rlim_max};
            setrlimit(RLIMIT_FSIZE, &small);
            AtomicFiles files;
            stageNewModel(files, folder);
            files.write(folder.path("graph"), std::string(2000, 'x'));
            files.commit();
        });
        QVERIFY2(error.contains("graph: cannot be written"), qPrintable(error));
        QCOMPARE(modelIn(folder), oldModel);
        QCOMPARE(folder.names(), before);
    }

    void aFailedCommitPutsTheOldFilesBack() {
        const ScratchFolder folder;
        writeOldModel(folder);
        QStringList expected = folder.names() << "blocked";
        expected.sort();
        {
            AtomicFiles files;
            stageNewModel(files, folder);
            files.write(folder.path("blocked"), "text");
            fs::create_directory(folder.path("blocked"));
            VERIFY_ERROR(files.commit(), "blocked: cannot be written");
        }
        QCOMPARE(modelIn(folder), oldModel);
        QCOMPARE(folder.names(), expected);
    }

    void makesAFolderOnlyOnCommit() {
        const ScratchFolder folder;
        for (const bool commits : {false, true}) {
            QCOMPARE(folder.names(), QStringList());
            AtomicFiles files;
            files.addFolder(folder.path("export/1/"));
            files.write(folder.path("export/1/graph"), "graph");
            if (commits) {
                files.commit();
            }
        }
        QCOMPARE(folder.names().join(' '), "export export/1 export/1/graph");
    }

    void writesThroughALink() {
        const ScratchFolder folder;
        fs::create_symlink(folder.write("real", "old"), folder.path("link"));
        writeAtomically(folder.path("link"), "new");
        QCOMPARE(folder.read("real"), "new");
    }

    void refusesWhatIsNoPlaceForAFile() {
        const ScratchFolder folder;
        VERIFY_ERROR(writeAtomically(folder.path("missing/file"), "text"), "its folder does not exist");
        VERIFY_ERROR(writeAtomically(folder.path(), "text"), "is a folder");
        VERIFY_ERROR(writeAtomically(folder.path("file"), [](OutputFile&) { fail("no values"); }), "no values");
        QCOMPARE(folder.names(), QStringList());
    }
};

QTEST_GUILESS_MAIN(AtomicFilesTest)
#include "atomic_files_test.moc"
