set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(TENSORSCOPE_WERROR "Treat warnings as errors" OFF)
set(TENSORSCOPE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

add_compile_options(-Wall -Wextra -Wshadow=local $<$<BOOL:${TENSORSCOPE_WERROR}>:-Werror>)
if(TENSORSCOPE_SANITIZE)
    # For clang. The checks of pointers double the compile time and find little that the address sanitizer misses,
    # and a float that is too large for its integer gives what it gives in TensorFlow.
    add_compile_options(-fsanitize=${TENSORSCOPE_SANITIZE} -fno-sanitize-recover=all -gline-tables-only
        -fno-sanitize=alignment,function,null,object-size,pointer-overflow,vptr,float-cast-overflow)
    add_compile_definitions(NDEBUG _GLIBCXX_ASSERTIONS TENSORSCOPE_SANITIZED)
    add_link_options(-fsanitize=${TENSORSCOPE_SANITIZE})
endif()

# The level is named, not "native", so that a compiler cache shared between machines stays right.
include(CheckCXXSourceRuns)
set(best_level x86-64)
foreach(version v3 v4)
    check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"x86-64-${version}\"); }" cpu_runs_${version})
    if(cpu_runs_${version})
        set(best_level x86-64-${version})
    endif()
endforeach()
set(TENSORSCOPE_CPU ${best_level} CACHE STRING
    "The kernels' instruction set: x86-64 (SSE2), x86-64-v3 (AVX2), x86-64-v4 (AVX-512), or any for all three")
