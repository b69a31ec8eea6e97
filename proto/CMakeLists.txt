file(GLOB messages CONFIGURE_DEPENDS *.proto)
set(sources "")
foreach(message IN LISTS messages)
    get_filename_component(stem ${message} NAME_WE)
    add_custom_command(OUTPUT ${stem}.pb.cc ${stem}.pb.h DEPENDS ${messages}
        COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${PROJECT_BINARY_DIR} ${message})
    list(APPEND sources ${stem}.pb.cc)
endforeach()

add_library(tensorscope_proto STATIC ${sources})
target_include_directories(tensorscope_proto SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(tensorscope_proto PUBLIC protobuf::libprotobuf)
