# A script that the build runs. It fails on an include that docs/architecture.md does not allow.
cmake_minimum_required(VERSION 3.25)

# Each folder uses only those before it.
set(folders proto core/base core/tensor core/kernels core/graph core/ops core/runtime core/model core/formats
    core/analysis core/expression core/edit ui/style ui/state ui/models ui/widgets ui/views ui/shell app)

# Outside headers, and the only files that may include them.
set(qt_headers "<Q")
set(qt_users "^(ui|app)/")
set(system_headers "<(unistd|fcntl|sched|malloc|signal|dirent|dlfcn|pthread|spawn)\\.h>|<(sys|linux)/")
set(system_users "^core/base/")
set(eigen_headers "<(unsupported/)?Eigen/")
set(eigen_users "^core/(kernels/|tensor/half)")
set(protobuf_headers "\"proto/|<google/protobuf/")
set(protobuf_users "^core/(formats/|ops/text/|graph/(tensor_proto|wire))")

set(allowed "")
foreach(folder IN LISTS folders)
    list(APPEND allowed ${folder})
    list(JOIN allowed "|" allowed_pattern)
    file(GLOB_RECURSE sources RELATIVE ${ROOT} ${ROOT}/${folder}/*.h ${ROOT}/${folder}/*.cpp)
    foreach(source IN LISTS sources)
        file(STRINGS ${ROOT}/${source} includes REGEX "^#include")
        set(faults ${includes})
        list(FILTER faults INCLUDE REGEX "\"(core|ui|app|tests)/")
        list(FILTER faults EXCLUDE REGEX "\"(${allowed_pattern})/")
        foreach(library qt system eigen protobuf)
            if(NOT source MATCHES "${${library}_users}")
                set(uses ${includes})
                list(FILTER uses INCLUDE REGEX "${${library}_headers}")
                list(APPEND faults ${uses})
            endif()
        endforeach()
        foreach(fault IN LISTS faults)
            message(SEND_ERROR "${source} may not have ${fault}")
        endforeach()
    endforeach()
endforeach()
