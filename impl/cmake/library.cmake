# The product: libbec.a and libbec.so, from the same objects.

# The pclmul backend uses AVX for its three-operand encodings: without them a quarter of the code is copies.
set(BEC_FLAGS_pclmul -mavx -mpclmul)
set(BEC_FLAGS_vpclmul -mavx2 -mpclmul -mvpclmulqdq)

add_library(bec_internal INTERFACE)
target_include_directories(bec_internal INTERFACE include src "${PROJECT_BINARY_DIR}/generated")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(bec_common OBJECT ${sources})
target_link_libraries(bec_common PRIVATE bec_internal)
set(objects $<TARGET_OBJECTS:bec_common>)

# A backend is one source file, compiled once for each field.
function(bec_add_instance backend source m)
    set(target bec_gf${m}_${backend})
    add_library(${target} OBJECT ${source})
    target_link_libraries(${target} PRIVATE bec_internal)
    target_compile_definitions(${target} PRIVATE BEC_M=${m})
    target_compile_options(${target} PRIVATE ${BEC_FLAGS_${backend}})
    set(objects ${objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()

set(config "")
set(each_field "")
file(STRINGS src/fields.h known REGEX "^#define BEC_TAPS_")
foreach(m IN LISTS BEC_FIELDS)
    if(NOT m MATCHES "^[0-9]+$" OR NOT known MATCHES "BEC_TAPS_${m} ")
        message(FATAL_ERROR "BEC_FIELDS: there is no field of degree ${m}")
    endif()
    string(APPEND config "#define BEC_WITH_GF${m} 1\n")
    bec_add_instance(portable portable/portable.c ${m})
    if(BEC_X86 AND m GREATER 64)
        bec_add_instance(pclmul simd/pclmul.c ${m})
        bec_add_instance(vpclmul simd/vpclmul.c ${m})
        string(APPEND each_field " X(${m}, BEC_X86_BACKENDS)")
    else()
        string(APPEND each_field " X(${m}, BEC_PORTABLE_BACKEND)")
    endif()
endforeach()
if(BEC_X86)
    string(APPEND config "#define BEC_WITH_X86 1\n")
endif()
file(CONFIGURE OUTPUT generated/bec_config.h CONTENT "${config}#define BEC_EACH_FIELD(X)${each_field}\n")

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
