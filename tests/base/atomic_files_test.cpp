#include "core/base/atomic_files.h"
#include "core/base/error.h"
#include "core/base/input_file.h"
#include "tests/support/checks.h"
#include "tests/support/file_size_limit.h"
#include "tests/support/scratch_folder.h"

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <list>

using namespace tensorscope;
namespace fs = std::filesystem;

namespace {

const QString oldModel = "old graph|old index|old shard|-|-|notes";
const QString newModel = "new graph|new index|-|new data|new words|notes";
const QString oldNames = "graph notes variables variables/index variables/shard";
const QString newNames = "assets assets/words graph notes variables variables/data variables/index";

void writeOldModel(const ScratchFolder& folder) {
    folder.write("graph", "old graph");
    folder.write("variables/index", "old index");
    folder.write("variables/shard", "old shard");
    folder.write("notes", "notes");
}

void stageNewModel(AtomicFiles& files, const ScratchFolder& folder) {
    files.write(folder.path("variables/data"), "new data");
    files.write(folder.path("variables/index"), "new index");
    files.remove(folder.path("variables/index"));
    files.remove(folder.path("variables/shard"));
    files.write(folder.path("assets/words"), "new words");
    files.write(folder.path("graph"), "new graph");
}

void saveNewModel(const ScratchFolder& folder) {
    AtomicFiles files(folder.path("graph"));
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

/// Every name, and for a link where it leads.
QString listingOf(const ScratchFolder& folder) {
    QStringList names = folder.names();
    for (QString& name : names) {
        std::error_code ignored;
        name += fs::read_symlink(folder.path(name.toStdString()), ignored).c_str();
    }
    return names.join(' ');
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
        QCOMPARE(listingOf(folder), newNames);
        QCOMPARE(fs::status(folder.path("graph")).permissions(), fs::perms::owner_read | fs::perms::owner_write);
        QCOMPARE(open.readAll(), "old graph");
        QCOMPARE(errorOf([&] { open.requireUnchanged(); }), "");
    }

    void everyMomentIsWholeEvenAsACopyAndTheNextSaveClearsItUp() {
        const ScratchFolder folder;
        writeOldModel(folder);
        std::list<ScratchFolder> copies;
        QString last;
        const auto copyIfChanged = [&] {
            if (const QString now = listingOf(folder); std::exchange(last, now) != now) {
                fs::copy(folder.path(), copies.emplace_back().path(),
                         fs::copy_options::recursive | fs::copy_options::copy_symlinks);
            }
            return true;
        };
        if (!stepThrough([&] { saveNewModel(folder); }, copyIfChanged)) {
            QSKIP("processes cannot be traced here");
        }
        QVERIFY(std::ranges::any_of(copies, [](const auto& copy) { return fs::is_symlink(copy.path("graph")); }));
        for (const ScratchFolder& copy : copies) {
            const QString model = modelIn(copy);
            QVERIFY2(model == oldModel || model == newModel, qPrintable(model));
            AtomicFiles(copy.path("graph")).commit();
            QCOMPARE(modelIn(copy), model);
            QCOMPARE(listingOf(copy), model == oldModel ? oldNames : newNames);
        }
    }

    void aSaveKilledHalfwayCanBeRepeated() {
        const ScratchFolder folder;
        writeOldModel(folder);
        if (!stepThrough([&] { saveNewModel(folder); }, [&] { return !fs::is_symlink(folder.path("graph")); })) {
            QSKIP("processes cannot be traced here");
        }
        QCOMPARE(modelIn(folder), oldModel);
        saveNewModel(folder);
        QCOMPARE(modelIn(folder), newModel);
        QCOMPARE(listingOf(folder), newNames);
    }

    void aLeftoverLeadsNowhereElse() {
        const ScratchFolder folder;
        folder.write("private/graph", "secret");
        fs::create_directories(folder.path("model/graph.tensorscope-save"));
        fs::create_symlink("../../private", folder.path("model/graph.tensorscope-save/old"));
        fs::create_symlink("graph.tensorscope-save/switch/graph", folder.path("model/graph"));
        writeAtomically(folder.path("model/graph"), "new");
        QCOMPARE(folder.names().join(' '), "model model/graph private private/graph");
    }

    void writesMoreFilesThanItKeepsOpen() {
        const ScratchFolder folder;
        constexpr int count = 150;
        AtomicFiles files(folder.path("model"));
        for (int i = 0; i < count; ++i) {
            files.write(folder.path(std::to_string(i)), std::to_string(i));
        }
        files.commit();
        QCOMPARE(folder.names().size(), count);
        QCOMPARE(folder.read("7"), "7");
    }

    void aFullDiskLeavesTheOldFiles() {
        const ScratchFolder folder;
        writeOldModel(folder);
        const QStringList before = folder.names();
        const QString error = errorOf([&] {
            const FileSizeLimit limit(1000);
            AtomicFiles files(folder.path("graph"));
            stageNewModel(files, folder);
            files.write(folder.path("graph"), std::string(2000, 'x'));
            files.commit();
        });
        QVERIFY2(error.contains("graph: cannot be written"), qPrintable(error));
        QCOMPARE(modelIn(folder), oldModel);
        QCOMPARE(folder.names(), before);
    }

    void aFailedCommitLeavesTheOldFiles() {
        const ScratchFolder folder;
        writeOldModel(folder);
        QStringList expected = folder.names() << "blocked";
        expected.sort();
        {
            AtomicFiles files(folder.path("graph"));
            stageNewModel(files, folder);
            files.write(folder.path("blocked"), "text");
            fs::create_directory(folder.path("blocked"));
            VERIFY_ERROR(files.commit(), "blocked: is a folder");
        }
        QCOMPARE(modelIn(folder), oldModel);
        QCOMPARE(folder.names(), expected);
    }

    void makesAFolderOnlyOnCommit() {
        const ScratchFolder folder;
        for (const bool commits : {false, true}) {
            QCOMPARE(folder.names(), QStringList());
            AtomicFiles files(folder.path("export/1/graph"), AtomicFiles::MissingFolder::Make);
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
