# Added to libbec's build through BEC_EXTRA_DIRS. The sanitizers come from that build's CMAKE_C_FLAGS.

file(GLOB sources CONFIGURE_DEPENDS harness/*.c)
add_executable(bec-fuzz ${sources})
target_link_libraries(bec-fuzz PRIVATE bec_dispatch)
target_link_options(bec-fuzz PRIVATE -fsanitize=fuzzer)
foreach(name cmp4 cmp8 const_cmp4 const_cmp8)
    target_link_options(bec-fuzz PRIVATE -Wl,--wrap=__sanitizer_cov_trace_${name})
endforeach()

# The harness and the dispatcher's handling of text, its hashes and the assertions are not under test. Instrumented, they would take most of the
# time, and their coverage would fill the corpus.
target_compile_options(bec-fuzz PRIVATE -O2 -fno-builtin -fno-sanitize=all)
set(dispatch "${PROJECT_SOURCE_DIR}/dispatch")
set_property(SOURCE "${dispatch}/entries.c" "${dispatch}/request.c" "${dispatch}/text.c" "${dispatch}/hmac.c"
                    "${PROJECT_SOURCE_DIR}/checking/contracts.c"
             TARGET_DIRECTORY bec_dispatch APPEND PROPERTY COMPILE_OPTIONS -O2 -fno-sanitize=all
             -Wno-unused-command-line-argument)
set(ignored "${CMAKE_CURRENT_SOURCE_DIR}/harness/uninstrumented.txt")
foreach(target bec_common bec_dispatch)
    target_compile_options(${target} PRIVATE "-fsanitize-ignorelist=${ignored}"
                                             "-fsanitize-coverage-ignorelist=${ignored}")
endforeach()

# The slowest backend sets the pace. The rest stay at -O1, which compiles in half the time.
set_property(SOURCE "${PROJECT_SOURCE_DIR}/portable/portable.c"
             TARGET_DIRECTORY bec_dispatch APPEND PROPERTY COMPILE_OPTIONS -O2)

# For the linters only. taucheck links this driver itself, against builds that lack this folder.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS constant_time/*.c)
add_library(bec_ct OBJECT ${sources})
target_link_libraries(bec_ct PRIVATE bec_variants)

# For the linters too: `fuzz --link` compiles these itself, without libbec.
file(GLOB sources CONFIGURE_DEPENDS adapter/*.c examples/*.c)
add_library(bec_adapter OBJECT ${sources})
target_include_directories(bec_adapter PRIVATE adapter harness)
