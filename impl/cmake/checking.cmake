# The checking build: checking/contracts.c joins the library, and the linker sends calls through it. A program that
# is linked without CMake needs @generated/checking.options.

set(contracts "${PROJECT_SOURCE_DIR}/checking/contracts.c")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${contracts}")
file(READ "${contracts}" text)
string(REGEX MATCHALL "\n(PROCEDURE|FUNCTION)\\(bec_[a-z0-9_]+" wrapped "${text}")
list(TRANSFORM wrapped REPLACE "^\n[A-Z]+\\(" "-Wl,--wrap=")
list(JOIN wrapped "\n" options)
file(CONFIGURE OUTPUT generated/checking.options CONTENT "${options}\n")

target_sources(bec_common PRIVATE "${contracts}")
target_compile_definitions(bec_internal INTERFACE BEC_CHECKING)
foreach(target bec_internal bec_static)
    target_link_options(${target} INTERFACE ${wrapped})
endforeach()
target_link_options(bec_shared PRIVATE ${wrapped})
