cmake_minimum_required(VERSION 3.25)
project(Tensorscope VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Options.cmake)
include(cmake/Libraries.cmake)
include(cmake/Layers.cmake)

add_subdirectory(proto)
add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
include(cmake/Package.cmake)

include(CTest)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
