cmake_minimum_required(VERSION 3.26)
project(ocrfast LANGUAGES CXX)

option(OCRFAST_BUILD_PYTHON "Build the extension module" ON)
option(OCRFAST_BUILD_TESTS "Define the targets of tests/cpp, which need doctest" OFF)
option(OCRFAST_BUILD_FUZZERS "Build the libFuzzer targets of tests/fuzz, which need Clang" OFF)
option(OCRFAST_UNITY_BUILD "Compile each directory as one file: faster from scratch" ON)
option(OCRFAST_PRECOMPILE_HEADERS "Precompile third-party headers: faster after an edit" OFF)
option(OCRFAST_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${OCRFAST_WERROR})
set(CMAKE_UNITY_BUILD ${OCRFAST_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
include_directories(cpp)

if(MSVC)
  add_compile_options(/W3 /utf-8 /bigobj)
  set(avx2_flags /arch:AVX2)
  set(avxvnni_flags /arch:AVX2)
  set(avx512_flags /arch:AVX512)
else()
  # A fused multiply-add rounds once, so contraction would make the ISAs disagree.
  add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict)  # False positives in std::string (GCC bug 105329).
  endif()
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  set(avxvnni_flags ${avx2_flags} -mavxvnni)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
  set(neon_flags -march=armv8.2-a+dotprod)
  # The bindings only convert arguments, and pybind11's templates are slow to optimize.
  set(OCRFAST_BINDING_FLAGS -O1 CACHE STRING "Additional compiler flags for cpp/bindings")
endif()

# Ask the compiler for the target architecture, which differs from the host's in a cross build.
include(CheckCXXSourceCompiles)
foreach(architecture X86 ARM)
  check_cxx_source_compiles("
    #include \"${PROJECT_SOURCE_DIR}/cpp/simd/architecture.h\"
    #ifndef OCRFAST_${architecture}
    #error
    #endif
    int main() {}" TARGET_IS_${architecture})
endforeach()
set(isas portable)
if(TARGET_IS_X86)
  list(APPEND isas avx2 avxvnni avx512)
elseif(TARGET_IS_ARM)
  list(APPEND isas neon)
endif()

# Assigns each source to the unity file of its directory.
function(group_sources_by_directory target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(GET directory FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

file(GLOB kernel_sources CONFIGURE_DEPENDS cpp/simd/kernels/*.cpp)
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
file(GLOB library_sources CONFIGURE_DEPENDS cpp/*/*.cpp)
list(REMOVE_ITEM library_sources ${binding_sources})

add_library(ocrfast_objects OBJECT ${library_sources})
group_sources_by_directory(ocrfast_objects ${library_sources})
if(OCRFAST_PRECOMPILE_HEADERS)
  target_precompile_headers(ocrfast_objects PRIVATE
    <algorithm> <array> <cmath> <functional> <memory> <numeric> <optional> <ranges> <span>
    <stdexcept> <string> <unordered_map> <vector>)
endif()

# Linking `ocrfast` puts these objects before the consumer's own. The linker keeps the first copy
# of an inline function, which is then never a less optimized one from the bindings or the tests.
find_package(Threads REQUIRED)
add_library(ocrfast INTERFACE)
target_sources(ocrfast INTERFACE $<TARGET_OBJECTS:ocrfast_objects>)
target_link_libraries(ocrfast INTERFACE Threads::Threads)

# The same kernel sources are built once per ISA; cpp/simd/isa.h chooses at run time.
foreach(isa IN LISTS isas)
  string(TOUPPER ${isa} upper_isa)
  add_library(kernels_${isa} OBJECT ${kernel_sources})
  target_compile_options(kernels_${isa} PRIVATE ${${isa}_flags})
  target_compile_definitions(kernels_${isa} PRIVATE OCRFAST_BUILD_${upper_isa})
  target_sources(ocrfast INTERFACE $<TARGET_OBJECTS:kernels_${isa}>)
endforeach()

if(OCRFAST_BUILD_PYTHON)
  find_package(Python 3.15 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  target_compile_options(_core PRIVATE ${OCRFAST_BINDING_FLAGS})
  if(OCRFAST_PRECOMPILE_HEADERS)
    target_precompile_headers(_core PRIVATE
      <pybind11/pybind11.h> <pybind11/numpy.h> <pybind11/stl.h>)
  endif()
  target_link_libraries(_core PRIVATE ocrfast)
  install(TARGETS _core DESTINATION ocrfast)
endif()

if(OCRFAST_BUILD_TESTS)
  add_subdirectory(tests/cpp EXCLUDE_FROM_ALL)
endif()
if(OCRFAST_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
