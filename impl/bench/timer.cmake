# The programs behind `taucheck bench`. The peers' are built only when asked for.
add_library(bec_timer OBJECT bench/timer/timer.c)
target_compile_definitions(bec_timer PUBLIC _POSIX_C_SOURCE=200809L)

add_executable(bec-time bench/timer/libbec.c)
target_link_libraries(bec-time PRIVATE bec_timer bec_dispatch)

find_package(OpenSSL 3 QUIET COMPONENTS Crypto)
if(OpenSSL_FOUND)
    add_executable(bec-time-openssl EXCLUDE_FROM_ALL bench/timer/openssl.c)
    target_link_libraries(bec-time-openssl PRIVATE bec_timer OpenSSL::Crypto)
endif()
