# The product: libbec.a and libbec.so, from the same objects.

add_library(bec_internal INTERFACE)
target_include_directories(bec_internal INTERFACE include src "${PROJECT_BINARY_DIR}/generated")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(bec_common OBJECT ${sources})
target_link_libraries(bec_common PRIVATE bec_internal)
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
add_library(bec_shared SHARED ${objects})
foreach(kind static shared)
    add_library(bec::${kind} ALIAS bec_${kind})
    set_target_properties(bec_${kind} PROPERTIES OUTPUT_NAME bec EXPORT_NAME ${kind})
    target_include_directories(bec_${kind} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
set_target_properties(bec_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# bec::bec is the shared library if BUILD_SHARED_LIBS is set, and else the static one.
add_library(bec INTERFACE)
add_library(bec::bec ALIAS bec)
if(BUILD_SHARED_LIBS)
    target_link_libraries(bec INTERFACE bec_shared)
else()
    target_link_libraries(bec INTERFACE bec_static)
endif()
