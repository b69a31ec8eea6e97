# Nearly every file here includes most of these, and each would take a second to parse them.
set(qt_headers <QAction> <QApplication> <QBoxLayout> <QComboBox> <QFrame> <QHeaderView> <QKeyEvent> <QLabel> <QLineEdit>
    <QPainter> <QScrollArea> <QStackedWidget> <QTableView> <QThreadPool> <QTimer> <QToolButton> <tl/expected.hpp>)
add_layer(tensorscope_ui FOLDERS style state models widgets views shell USES tensorscope_core Qt6::Widgets
          PRECOMPILE ${qt_headers})
target_link_libraries(tensorscope_ui PRIVATE PNG::PNG Qt6::DBus Qt6::Svg)
set_target_properties(tensorscope_ui PROPERTIES AUTOMOC ON)
# No loop here is hot, and -O2 takes half as long again to compile.
target_compile_options(tensorscope_ui PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(tensorscope_ui PRIVATE TENSORSCOPE_VERSION="${PROJECT_VERSION}")

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB icons CONFIGURE_DEPENDS ${resources}/icons/*.svg)
qt_add_resources(tensorscope_ui style PREFIX / BASE ${resources} FILES ${icons} ${resources}/theme.qss)

# The welcome page looks for the samples in share/ near the program.
file(GLOB_RECURSE samples CONFIGURE_DEPENDS RELATIVE ${resources} ${resources}/samples/*)
foreach(sample IN LISTS samples)
    configure_file(${resources}/${sample} ${PROJECT_BINARY_DIR}/share/tensorscope/${sample} COPYONLY)
endforeach()
install(DIRECTORY ${resources}/samples DESTINATION share/tensorscope)
