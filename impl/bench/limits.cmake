if(BEC_X86)
    add_executable(bec-limits bench/limits.c)
    target_link_libraries(bec-limits PRIVATE bec_variants)
endif()
