# Reads backends.toml, and compiles each backend of the target processor once for each field.
#
#   bec_backends              the names of those that are compiled in
#   bec_backend_NAME_KEY      a key of a row, and `number`: the backend's value in bec_backend
#   generated/bec_backends.h  the same for the C

set(processor "")
# On Windows, GCC does not align the stack for vectors of 32 bytes.
if(BEC_SIMD AND NOT BEC_SMALL AND NOT WIN32 AND CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
        set(processor x86_64)
        set(BEC_X86 ON)
        # GCC clears and copies short arrays with `rep` instructions, which take longer to start than a call.
        add_compile_options($<$<C_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
    elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
        set(processor aarch64)
    endif()
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS backends.toml)
file(STRINGS backends.toml lines REGEX "^[[a-z]")
set(names "")
foreach(line IN LISTS lines)
    if(line MATCHES "^\\[([a-z0-9]+)\\]$")
        set(name ${CMAKE_MATCH_1})
        list(APPEND names ${name})
        list(LENGTH names bec_backend_${name}_number)
    elseif(line MATCHES "^([a-z]+) = (.*)$")
        set(key ${CMAKE_MATCH_1})
        string(REGEX MATCHALL "[^][\", ]+" bec_backend_${name}_${key} "${CMAKE_MATCH_2}")
    else()
        message(FATAL_ERROR "backends.toml: cannot read `${line}`")
    endif()
endforeach()

set(bec_backends "")
foreach(macro rows compiled needs)
    set(${macro} "")
endforeach()
foreach(name IN LISTS names)
    string(TOUPPER ${name} upper)
    string(APPEND rows " X(${name}, ${upper}, ${bec_backend_${name}_number})")
    if(NOT bec_backend_${name}_processor OR "${bec_backend_${name}_processor}" STREQUAL "${processor}")
        list(APPEND bec_backends ${name})
        string(APPEND compiled " X(argument, ${name}, ${upper})")
        list(TRANSFORM bec_backend_${name}_features REPLACE ".+" " X(\\0)" OUTPUT_VARIABLE features)
        string(CONCAT needs "${needs}#define BEC_FEATURES_${name}(X)" ${features} "\n")
    endif()
endforeach()
list(LENGTH names count)
file(CONFIGURE OUTPUT generated/bec_backends.h @ONLY CONTENT [[
/* Generated from backends.toml. */
#define BEC_BACKEND_COUNT @count@
#define BEC_EACH_BACKEND(X)@rows@

/* Those that are compiled in, and what each needs of the processor. */
#define BEC_COMPILED_BACKENDS(X, argument)@compiled@
@needs@]])

function(bec_add_instance target backend definitions)
    add_library(${target} OBJECT ${bec_backend_${backend}_source})
    target_link_libraries(${target} PRIVATE bec_internal)
    target_compile_definitions(${target} PRIVATE ${definitions} BACKEND=${backend} LANES=${bec_backend_${backend}_lanes})
endfunction()

# Compiles a target's x86 intrinsics over SIMDe. Unrolled, such code would take minutes to compile.
function(bec_emulate target)
    target_include_directories(${target} SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}/simd/emulation" "${BEC_SIMDE}")
    target_compile_definitions(${target} PRIVATE BEC_NO_UNROLL=1)
    target_compile_options(${target} PRIVATE -Wno-psabi -Wno-maybe-uninitialized -Wno-unknown-warning-option)
    # SIMDe asks clang to vectorise its loops, and clang blames the caller for those it cannot.
    target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
endfunction()

# Adds the instances of one field, whose further arguments are the definitions that name it. Their objects are
# appended to `objects`; and to `tested_objects`, where the backends of BEC_EMULATE are emulated. A field of one word
# has the portable backend only.
function(bec_add_instances id words)
    foreach(backend IN LISTS bec_backends)
        if(words EQUAL 1 AND bec_backend_${backend}_processor)
            continue()
        endif()
        set(target bec_${id}_${backend})
        bec_add_instance(${target} ${backend} "${ARGN}")
        target_compile_options(${target} PRIVATE ${bec_backend_${backend}_flags})
        # GCC's default order of instructions spills more than it need. The flags were chosen as in tuning.h.
        if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND bec_backend_${backend}_processor)
            if(NOT BEC_X86)
                target_compile_options(${target} PRIVATE -fno-tree-ter -fno-tree-reassoc -fno-schedule-insns)
            elseif(bec_backend_${backend}_lanes EQUAL 4)
                target_compile_options(${target} PRIVATE -fno-tree-reassoc $<$<VERSION_GREATER:${words},5>:-fno-tree-ter>)
            elseif(words EQUAL 7 AND bec_backend_${backend}_lanes EQUAL 1)
                target_compile_options(${target} PRIVATE -fschedule-insns -fsched-pressure)
            elseif(words EQUAL 5 OR words EQUAL 7)
                target_compile_options(${target} PRIVATE -fno-tree-ter)
            elseif(words LESS 5)
                target_compile_options(${target} PRIVATE -fno-tree-ter -fno-tree-reassoc)
            endif()
        endif()
        list(APPEND objects $<TARGET_OBJECTS:${target}>)
        if(backend IN_LIST BEC_EMULATE)
            string(APPEND target _emulated)
            bec_add_instance(${target} ${backend} "${ARGN}")
            bec_emulate(${target})
        endif()
        list(APPEND tested_objects $<TARGET_OBJECTS:${target}>)
    endforeach()
    set(objects ${objects} PARENT_SCOPE)
    set(tested_objects ${tested_objects} PARENT_SCOPE)
endfunction()
