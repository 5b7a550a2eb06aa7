add_executable(timings timings.cc)
target_link_libraries(timings PRIVATE pgo_harness benchmark::benchmark)

add_executable(read_solve_write read_solve_write.cc)
target_link_libraries(read_solve_write PRIVATE pgo_solvers)
