# The product: libbec.a and libbec.so, from the same objects.

add_library(bec_internal INTERFACE)
target_include_directories(bec_internal INTERFACE include src "${PROJECT_BINARY_DIR}/generated")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
if(BEC_SMALL)
    list(FILTER sources EXCLUDE REGEX "/src/(matrices|tau)[.]c$")
    set(largest 63) # whole words, with the three bits to spare that the comb variants need
    foreach(field IN LISTS bec_fields)
        while(largest LESS 703 AND ${field}_DEGREE GREATER_EQUAL largest)
            math(EXPR largest "${largest} + 64")
        endwhile()
    endforeach()
    target_compile_definitions(bec_internal INTERFACE BEC_SMALL=1 BEC_NO_UNROLL=1 BEC_MAX_DEGREE=${largest})
    # A linker with --gc-sections then drops what the program does not call. Unwind tables would add a third.
    target_compile_options(bec_internal INTERFACE
        $<$<C_COMPILER_ID:GNU,Clang>:-ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables>)
endif()
add_library(bec_common OBJECT ${sources})
target_link_libraries(bec_common PRIVATE bec_internal)
target_compile_definitions(bec_common PRIVATE $<$<PLATFORM_ID:Windows>:BEC_BUILDING>)
set(objects $<TARGET_OBJECTS:bec_common>)

set(each_field "")
foreach(field IN LISTS bec_fields)
    math(EXPR words "(${${field}_DEGREE} + 63) / 64")
    bec_add_instances(${field} ${words} BEC_FIELD=${field})
    set(${field}_backends BEC_COMPILED_BACKENDS)
    if(words EQUAL 1)
        set(${field}_backends BEC_PORTABLE_BACKEND)
    endif()
    string(APPEND each_field " X(${field}, ${${field}_backends})")
endforeach()
set(each_curve "")
foreach(curve IN LISTS bec_curves)
    string(APPEND each_curve " X(${curve}, ${${${curve}_FIELD}_backends})")
endforeach()
list(LENGTH bec_curves curve_count)
file(CONFIGURE OUTPUT generated/bec_config.h @ONLY CONTENT [[
#include "bec_backends.h"
#define BEC_PORTABLE_BACKEND(X, argument) X(argument, portable, PORTABLE)
#define BEC_EACH_FIELD(X)@each_field@
#define BEC_EACH_CURVE(X)@each_curve@
#define BEC_CURVE_COUNT @curve_count@
]])

add_library(bec_static STATIC ${objects})
set(bec_libraries bec_static)
if(has_shared)
    add_library(bec_shared SHARED ${objects})
    list(APPEND bec_libraries bec_shared)
endif()
foreach(library IN LISTS bec_libraries)
    string(REPLACE bec_ "" kind ${library})
    add_library(bec::${kind} ALIAS bec_${kind})
    set_target_properties(bec_${kind} PROPERTIES OUTPUT_NAME bec EXPORT_NAME ${kind})
    target_include_directories(bec_${kind} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    set_target_properties(${library} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    target_link_libraries(${library} PRIVATE $<$<PLATFORM_ID:Windows>:bcrypt>)
endforeach()

# bec::bec is the shared library if BUILD_SHARED_LIBS is set, and else the static one.
add_library(bec INTERFACE)
add_library(bec::bec ALIAS bec)
if(BUILD_SHARED_LIBS AND has_shared)
    target_link_libraries(bec INTERFACE bec_shared)
else()
    target_link_libraries(bec INTERFACE bec_static)
endif()
