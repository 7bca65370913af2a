# Everything that checks or measures the product. None of it is installed.

find_package(Threads REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# For the programs that taucheck compiles itself.
file(GENERATE OUTPUT generated/definitions CONTENT "$<TARGET_PROPERTY:bec_internal,INTERFACE_COMPILE_DEFINITIONS>")

# The library as the tools link it: the product, or a copy with the backends of BEC_EMULATE over SIMDe.
if(BEC_EMULATE)
    add_library(bec_tested STATIC src/backend.c ${tested_objects}
                                  "$<FILTER:$<TARGET_OBJECTS:bec_common>,EXCLUDE,/src/backend[.]c[.]o>")
    target_link_libraries(bec_tested PUBLIC bec_internal)
    set(emulated 0)
    foreach(backend IN LISTS BEC_EMULATE)
        math(EXPR emulated "${emulated} | 1 << ${bec_backend_${backend}_number}")
    endforeach()
    target_compile_definitions(bec_tested PRIVATE BEC_EMULATED=${emulated}U)
else()
    add_library(bec_tested ALIAS bec_static)
endif()

# The papers' algorithms, compiled once over the run-time kernels. Those for x86 need what `pclmul` needs.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS variants/*.c)
list(FILTER sources EXCLUDE REGEX "/variants/x86/[^/]*$")
if(BEC_SMALL) # they use what the library leaves out
    list(APPEND sources src/tau.c src/matrices.c)
endif()
add_library(bec_variants STATIC ${sources})
if(BEC_X86)
    file(GLOB sources CONFIGURE_DEPENDS variants/x86/*.c)
    add_library(bec_x86_variants OBJECT ${sources})
    target_link_libraries(bec_x86_variants PRIVATE bec_internal)
    target_include_directories(bec_x86_variants PRIVATE variants)
    target_compile_options(bec_x86_variants PRIVATE $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
    if("pclmul" IN_LIST BEC_EMULATE)
        bec_emulate(bec_x86_variants)
    else()
        target_compile_options(bec_x86_variants PRIVATE ${bec_backend_pclmul_flags})
    endif()
    target_sources(bec_variants PRIVATE $<TARGET_OBJECTS:bec_x86_variants>)
endif()
# Some of their loops have a constant length for one caller and not for another, and then stay loops.
target_compile_options(bec_variants PRIVATE $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
target_include_directories(bec_variants PUBLIC variants)
target_compile_definitions(bec_variants PUBLIC _POSIX_C_SOURCE=200809L $<$<BOOL:${BEC_X86}>:BEC_X86_VARIANTS>)
target_link_libraries(bec_variants PUBLIC bec_tested bec_internal Threads::Threads)

# The dispatcher, with one table of rows for each file of dispatch/ops.
file(GLOB sources CONFIGURE_DEPENDS dispatch/*.c)
file(GLOB_RECURSE tables CONFIGURE_DEPENDS dispatch/ops/*.c)
set(each_table "")
foreach(table IN LISTS tables)
    cmake_path(GET table STEM name)
    string(APPEND each_table " X(${name})")
endforeach()
file(CONFIGURE OUTPUT generated/bec_tables.h CONTENT "#define BEC_EACH_TABLE(X)${each_table}\n")
add_library(bec_dispatch STATIC ${sources} ${tables})
target_include_directories(bec_dispatch PUBLIC dispatch)
target_link_libraries(bec_dispatch PUBLIC bec_variants)

add_executable(bec-eval dispatch/eval/main.c dispatch/eval/describe.c)
target_link_libraries(bec-eval PRIVATE bec_dispatch)

# Each tests/NAME.c is a CTest program, test-NAME.
set(product_tests forks generator misuse stack threads toy_multiply)
file(GLOB sources CONFIGURE_DEPENDS tests/*.c)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(test-${name} ${source})
    if(name IN_LIST product_tests)
        set(library bec_tested)
        if(name STREQUAL stack) # an emulation's frames say nothing of the product's
            set(library bec_static)
        endif()
        target_link_libraries(test-${name} PRIVATE ${library} bec_internal Threads::Threads)
        target_compile_definitions(test-${name} PRIVATE _POSIX_C_SOURCE=200809L)
    else()
        target_link_libraries(test-${name} PRIVATE bec_dispatch)
    endif()
    add_test(NAME ${name} COMMAND test-${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_executable(example examples/sign_and_agree.c)
target_link_libraries(example PRIVATE bec::shared)
add_test(NAME example COMMAND example)

# Each bench/NAME.cmake adds a measuring program.
file(GLOB programs CONFIGURE_DEPENDS bench/*.cmake)
foreach(program IN LISTS programs)
    include("${program}")
endforeach()

foreach(directory IN LISTS BEC_EXTRA_DIRS)
    string(MD5 name "${directory}")
    add_subdirectory("${directory}" "extra/${name}" EXCLUDE_FROM_ALL)
endforeach()
