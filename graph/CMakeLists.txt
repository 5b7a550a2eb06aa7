pgo_library(graph PUBLIC Eigen3::Eigen fmt::fmt
  PRIVATE Boost::headers nlohmann_json::nlohmann_json ZLIB::ZLIB)
if(PGOBENCH_NATIVE)
  # Public, because Eigen's alignment, and so its ABI, follows the instruction set.
  target_compile_options(pgo_graph PUBLIC -march=native)
endif()
pgo_tests(graph)
