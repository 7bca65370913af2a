# The program behind `taucheck chain --measure`.
add_executable(bec-chain-timing "${CMAKE_CURRENT_LIST_DIR}/chain_timing.c")
target_link_libraries(bec-chain-timing PRIVATE bec_variants)
