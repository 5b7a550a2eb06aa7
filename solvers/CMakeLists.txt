pgo_library(solvers
  PUBLIC pgo_graph
  PRIVATE ${PGOBENCH_OPENBLAS} ${PGOBENCH_AMD} ${PGOBENCH_METIS} TBB::tbb
          nlohmann_json::nlohmann_json)
target_include_directories(pgo_solvers SYSTEM PRIVATE ${PGOBENCH_SUITESPARSE_INCLUDE})
if(PGOBENCH_WITH_CHOLMOD)
  target_link_libraries(pgo_solvers PRIVATE ${PGOBENCH_CHOLMOD})
  target_compile_definitions(pgo_solvers PUBLIC PGOBENCH_WITH_CHOLMOD)
endif()
if(PGOBENCH_WITH_CERES)
  target_link_libraries(pgo_solvers PRIVATE ${PGOBENCH_CERES})
  target_compile_definitions(pgo_solvers PUBLIC PGOBENCH_WITH_CERES)
endif()
if(PGOBENCH_SANITIZE)
  target_compile_options(pgo_solvers PRIVATE -O1)  # Eigen is too slow to test without inlining.
endif()
pgo_hot_sources(problem.cc linear/supernodal_cholesky.cc linear/block_matrix.cc
                linear/selected_inverse.cc linear/samples.cc init/chordal.cc local/drift.cc
                relaxation/multigrid.cc)
# Its loops are in vectors already. Packing the scalars that are left only lengthens their chains.
set_property(SOURCE linear/supernodal_cholesky.cc APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)
include(adapters/adapters.cmake)
pgo_tests(solvers LINK pgo_graph_testing pgo_generators_testing pgo_metrics)
