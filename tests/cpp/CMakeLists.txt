find_path(DOCTEST_INCLUDE_DIRECTORY doctest/doctest.h)
if(NOT DOCTEST_INCLUDE_DIRECTORY)
  message(WARNING "doctest/doctest.h was not found (Debian: doctest-dev); skipping tests/cpp")
  return()
endif()

# Expose only doctest: its directory may be /usr/include, whose other headers would break a cross
# build.
file(COPY ${DOCTEST_INCLUDE_DIRECTORY}/doctest DESTINATION include)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_UNITY_BUILD OFF)
if(NOT MSVC)
  add_compile_options(-O0)  # The library is optimized; the tests only need to compile quickly.
endif()

file(GLOB test_sources CONFIGURE_DEPENDS test_*.cpp)
add_executable(ocrfast_tests main.cpp ${test_sources})
target_include_directories(ocrfast_tests PRIVATE .)
target_include_directories(ocrfast_tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(ocrfast_tests PRIVATE ocrfast)
target_precompile_headers(ocrfast_tests PRIVATE
  <doctest/doctest.h> <algorithm> <functional> <optional> <random> <ranges> <string> <vector>)
set_source_files_properties(main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

add_executable(ocrfast_read_image read_image.cpp)
target_link_libraries(ocrfast_read_image PRIVATE ocrfast)

add_custom_target(run_cpp_tests COMMAND ocrfast_tests USES_TERMINAL)
