cmake_minimum_required(VERSION 3.21)
project(bec VERSION 0.1.0 DESCRIPTION "Arithmetic on binary elliptic curves" LANGUAGES C)

set(BEC_FIELDS "" CACHE STRING "Degrees of the fields to compile in, each with its default curves")
set(BEC_CURVES "" CACHE STRING "Names of the curves to compile in; with no field or curve named, the default ones")
set(BEC_PARAMETERS "" CACHE FILEPATH "A header like src/parameters.h with further fields and curves")
mark_as_advanced(BEC_PARAMETERS)
option(BEC_SIMD "Compile the SIMD backends of the target processor" ON)
option(BEC_TOOLS "Also build the papers' variants, the dispatcher, the benchmarks and the tests" OFF)
option(BEC_INSTALL "Install the libraries, the header and the package files" ${PROJECT_IS_TOP_LEVEL})
option(BEC_WERROR "Make warnings errors" OFF)
set(BEC_EMULATE "" CACHE STRING "Backends that the tools compile over SIMDe; the libraries never do")
set(BEC_SIMDE "" CACHE PATH "The folder that holds simde/, for BEC_EMULATE")
set(BEC_EXTRA_DIRS "" CACHE STRING "Further folders with a CMakeLists.txt that builds on the tools")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla -Wmissing-prototypes -Wundef
                        $<$<BOOL:${BEC_WERROR}>:-Werror>)
    # The stack bound and the constant-time checks are about optimised code, so a parent project's Debug build gets
    # it too; only the build type None leaves the choice to CMAKE_C_FLAGS. Whatever gains from unrolling asks for it,
    # and -O3 would only make the library larger and slower to build.
    add_compile_options($<$<NOT:$<CONFIG:None>>:-O2>)
endif()

include(GNUInstallDirs)
include(cmake/backends.cmake)
include(cmake/parameters.cmake)
include(cmake/library.cmake)
if(BEC_INSTALL)
    include(cmake/install.cmake)
endif()
if(BEC_TOOLS)
    enable_testing()
    include(cmake/tools.cmake)
endif()
