pgo_library(harness
  PUBLIC pgo_solvers pgo_generators pgo_metrics nlohmann_json::nlohmann_json
  PRIVATE Boost::headers OpenSSL::Crypto ${CMAKE_DL_LIBS})
# Their headers alone: catalogue/shared_library.h loads these two on first use.
target_include_directories(pgo_harness SYSTEM PRIVATE
  $<TARGET_PROPERTY:CURL::libcurl,INTERFACE_INCLUDE_DIRECTORIES> ${LibArchive_INCLUDE_DIRS})
pgo_tests(harness LINK pgo_graph_testing)

# pgo_generated_source(<name> <folder> <inputs>...)
# Adds to the library what the script cmake/write_<name>.cmake makes of a folder.
function(pgo_generated_source name folder)
  set(script ${PROJECT_SOURCE_DIR}/cmake/write_${name}.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  # The list is an input too, so that removing a file counts as a change.
  file(CONFIGURE OUTPUT ${output}.inputs CONTENT "${ARGN}" @ONLY)
  add_custom_command(OUTPUT ${output} VERBATIM DEPENDS ${script} ${output}.inputs ${ARGN}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DINPUTS=${output}.inputs -DOUTPUT=${output}
            -P ${script})
  target_sources(pgo_harness PRIVATE ${output})
endfunction()

file(GLOB_RECURSE experiments CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/experiments/*.json)
pgo_generated_source(embedded ${PROJECT_SOURCE_DIR}/experiments ${experiments})

file(GLOB page_assets CONFIGURE_DEPENDS report/*.css report/*.js)
list(FILTER page_assets EXCLUDE REGEX "_test\\.js$")
pgo_generated_source(page_assets ${CMAKE_CURRENT_SOURCE_DIR}/report ${page_assets})

# The code that a trial's result can depend on. Stored trials are redone when it changes.
set(patterns graph generators metrics solvers harness/sweep harness/catalogue)
list(TRANSFORM patterns REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/*.cc" OUTPUT_VARIABLE bodies)
list(TRANSFORM patterns REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/*.h" OUTPUT_VARIABLE headers)
file(GLOB_RECURSE trial_code CONFIGURE_DEPENDS ${bodies} ${headers}
  ${PROJECT_SOURCE_DIR}/tools/peers/*.py)
list(FILTER trial_code EXCLUDE REGEX "(_test|/testing)\\.(cc|h)$")
if(PGOBENCH_WITH_CERES)
  file(CONFIGURE OUTPUT ceres_version.txt CONTENT "${Ceres_VERSION}")
  list(APPEND trial_code ${CMAKE_CURRENT_BINARY_DIR}/ceres_version.txt)
endif()
pgo_generated_source(sources ${PROJECT_SOURCE_DIR} ${trial_code})
