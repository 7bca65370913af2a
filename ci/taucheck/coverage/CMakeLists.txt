# Added to libbec's build through BEC_EXTRA_DIRS.
#
# Clang names a static function's counters by the base name of the file that it compiles. A backend is one file for
# all fields, so one field's counts would be credited to another's side of an #if. Each object gets a name of its own.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/*.c")
foreach(source IN LISTS sources)
    set_property(SOURCE "${PROJECT_SOURCE_DIR}/${source}" TARGET_DIRECTORY bec_dispatch APPEND PROPERTY COMPILE_OPTIONS
                 -Xclang -main-file-name -Xclang "$<TARGET_PROPERTY:NAME>/${source}")
endforeach()

# The dispatcher is part of the harness, and counting in its parser would only slow the run.
target_compile_options(bec_dispatch PRIVATE -fno-profile-instr-generate -fno-coverage-mapping)
