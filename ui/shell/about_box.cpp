#include "ui/shell/about_box.h"

#include "ui/style/icons.h"
#include "ui/widgets/parts.h"

#include <QApplication>
#include <QDialog>
#include <QDialogButtonBox>
#include <QGridLayout>

namespace tensorscope::ui {
namespace {

struct Credit {
    const char* name;
    const char* job;
    const char* licence;
};

constexpr Credit credits[] = {
    {"Qt", "The window", "LGPL 3"},
    {"Eigen", "Arithmetic and linear algebra", "MPL 2"},
    {"Protocol Buffers", "TensorFlow's messages", "BSD"},
    {"LevelDB, Snappy, ISA-L", "Checkpoints and their checksums", "BSD"},
    {"libzip, zlib", "Archives and compressed files", "BSD, zlib"},
    {"RE2", "Regular expressions", "BSD"},
    {"ICU, utf8proc", "Unicode", "Unicode, MIT"},
    {"FarmHash, robin-map", "Hashes and lookup tables", "MIT"},
    {"libpng, libjpeg-turbo, GIFLIB", "Pictures", "libpng, IJG and BSD, MIT"},
    {"libexif", "Which way up a photo is", "LGPL 2.1"},
    {"libsamplerate", "Resampling sound", "BSD"},
    {"CLI11", "The command line", "BSD"},
    {"fmt, nlohmann-json, tl-expected", "Text, JSON and results", "MIT, MIT, CC0"},
    {"Inter, DejaVu", "Typefaces", "OFL, Bitstream Vera"},
};

QWidget* makeCredits() {
    auto* grid = new QGridLayout;
    grid->setContentsMargins(14, 12, 14, 12);
    grid->setHorizontalSpacing(22);
    grid->setVerticalSpacing(5);
    for (const Credit& credit : credits) {
        const int row = grid->rowCount();
        grid->addWidget(makeLabel(credit.name), row, 0);
        grid->addWidget(makeLabel(credit.job, "muted"), row, 1);
        grid->addWidget(makeLabel(credit.licence, "muted"), row, 2);
    }
    return makeFrame("card", grid);
}

}  // namespace

void showAboutBox(QWidget& window) {
    auto* box = new QDialog(&window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setWindowTitle("About Tensorscope");
    QVBoxLayout* name = makeColumn(
        {makeLabel("Tensorscope " + QApplication::applicationVersion(), "title"),
         makeLabel("Opens TensorFlow models, runs them without TensorFlow, and shows every tensor.", "muted")},
        2);
    QHBoxLayout* heading = makeRow({makePicture(applicationIcon(), 48), makeFrame("", name), nullptr}, 12);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, box, &QDialog::reject);
    box->setLayout(makeColumn(
        {makeFrame("", heading), makeLabel("Built on", "caption"), makeCredits(),
         makeLabel(
             "It is based in part on the work of the Independent JPEG Group. TensorFlow is a trademark of Google.",
             "muted"),
         buttons},
        10, {20, 18, 20, 16}));
    box->layout()->setSizeConstraint(QLayout::SetFixedSize);
    box->open();
}

}  // namespace tensorscope::ui
