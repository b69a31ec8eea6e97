#include "ui/views/profile_view.h"

#include "ui/models/run_tables.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/parts.h"

namespace tensorscope::ui {
namespace {

constexpr int timedRuns = 3;

struct Measured {
    std::shared_ptr<const Profile> profile;
    std::vector<TablePointer> tables;
    std::vector<NodeMeasure> measures;
};

}  // namespace

ProfileView::ProfileView(const RehearsalServices& services)
    : RehearsalView(services, "timings"),
      groupings_(makeComboBox("Grouping")),
      saveTrace_(new QAction(themedIcon("export"), "Save Trace…", this)),
      writing_(document().workers(), "Writing") {
    QAction* profile =
        addCommand("Profile", "clock", QKeySequence("F8"), "Time each op of a warm run", [this] { measure(); });
    profile->setObjectName("profile");
    saveTrace_->setToolTip("Write the time line as a file that Perfetto opens");
    groupings_->addItems({"By op", "By scope", "By op type"});
    addToBar(makeFrame("", makeRow({makeButton(profile), makeButton(saveTrace_), groupings_}, 6)));
    connect(saveTrace_, &QAction::triggered, this, &ProfileView::saveTrace);
    connect(groupings_, &QComboBox::activated, this, &ProfileView::showTable);
    showTable();
}

ProfileView::~ProfileView() {
    discardResults();
}

void ProfileView::discardResults() {
    document().workers().discard(
        std::make_shared<Measured>(Measured{std::move(profile_), std::exchange(tables_, {}), {}}));
}

void ProfileView::measure() {
    rehearse(
        [scene = document().scene()](Session& session, const Job& job, Progress& progress) {
            const auto profile = std::make_shared<Profile>(profileOf(session, job, timedRuns, progress));
            return Measured{profile, profileTables(scene, *profile),
                            profileMeasures(session.network().graph(), *profile)};
        },
        [this](Measured& measured) {
            discardResults();
            profile_ = measured.profile;
            tables_ = measured.tables;
            offer(std::move(measured.measures));
            const ProfileRow& total = profile_->total;
            banner().say(Tone::Accent,
                         QString("A warm run takes %1 in %2, for %3 FLOPs. Fused ops share their time by FLOPs.")
                             .arg(durationText(total.seconds), countText(std::ssize(profile_->ops), "op"),
                                  roughCountText(total.flops)));
            showTable();
        });
}

void ProfileView::saveTrace() {
    const auto write = [this, profile = profile_](const std::string& path) {
        const auto work = [profile, path](Progress& progress) {
            progress.check();
            writeTrace(path, *profile);
        };
        writing_.start(work, [this, path](const Result<void>& outcome) {
            if (outcome) {
                banner().say(Tone::Good, "Wrote " + fileNameOf(path) + ", which Perfetto opens.");
            } else {
                showFailure(outcome.error());
            }
        });
    };
    askWhereToSave(this, "Save Trace", "trace", {{".json", "Trace events"}}, write);
}

void ProfileView::showTable() {
    saveTrace_->setEnabled(profile_ != nullptr);
    groupings_->setEnabled(profile_ != nullptr);
    if (profile_) {
        setRows(tables_[groupings_->currentIndex()], "A run has nothing of this kind to compute.");
        // The slowest matter more than the selected op, to which the table would go.
        QTimer::singleShot(0, this, [this] { table().scrollToTop(); });
    } else {
        setRows(std::make_shared<PlainTable>(std::vector<Column>{}),
                "Profile runs the model with the inputs below, and shows where the time goes.");
    }
}

void ProfileView::forget() {
    discardResults();
    showTable();
}

}  // namespace tensorscope::ui
