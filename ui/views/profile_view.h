#pragma once

#include "ui/views/rehearsal_view.h"

#include <QComboBox>

namespace tensorscope {
struct Profile;
}

namespace tensorscope::ui {

/// The time, FLOPs and memory of each op, scope and op type.
class ProfileView final : public RehearsalView {
public:
    explicit ProfileView(const RehearsalServices& services);
    ~ProfileView() override;

private:
    void discardResults();
    void measure();
    void saveTrace();
    void showTable();
    void forget() override;

    std::shared_ptr<const Profile> profile_;
    /// One for each of the groupings.
    std::vector<TablePointer> tables_;
    QComboBox* groupings_;
    QAction* saveTrace_;
    Task writing_;
};

}  // namespace tensorscope::ui
