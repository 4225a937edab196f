# Finds libtorch, and declares clinic_torch: the part of it that lab programs link.
#
# Of Torch's own package only the version is read. The rest tries nvcc on the C++ compiler, and CUDA
# 13.0 refuses GCC 16 and clang 22, though the kit gives nvcc nothing to compile.

find_path(Torch_DIR TorchConfigVersion.cmake PATH_SUFFIXES share/cmake/Torch REQUIRED)
block(PROPAGATE Torch_VERSION)
  include("${Torch_DIR}/TorchConfigVersion.cmake")
  set(Torch_VERSION ${PACKAGE_VERSION})
endblock()
cmake_path(SET torch_root NORMALIZE "${Torch_DIR}/../../..")
set(torch_search_options HINTS "${torch_root}" PATH_SUFFIXES lib lib/${CMAKE_LIBRARY_ARCHITECTURE}
  NO_DEFAULT_PATH NO_CACHE)
find_library(torch_cpu torch_cpu ${torch_search_options} REQUIRED)
find_library(c10 c10 ${torch_search_options} REQUIRED)
find_library(torch_cuda torch_cuda ${torch_search_options})
if(torch_cuda)
  find_library(c10_cuda c10_cuda ${torch_search_options} REQUIRED)
  find_package(CUDAToolkit REQUIRED)
  set(CLINIC_CUDA_MAJOR ${CUDAToolkit_VERSION_MAJOR})
elseif(CLINIC_REQUIRE_CUDA)
  message(FATAL_ERROR "The libtorch in ${torch_root} has no CUDA")
else()
  set(CLINIC_CUDA_MAJOR 0)
endif()

add_library(clinic_torch INTERFACE)
target_include_directories(clinic_torch SYSTEM INTERFACE
  "${torch_root}include" "${torch_root}include/torch/csrc/api/include")
target_link_libraries(clinic_torch INTERFACE "${torch_cpu}" "${c10}")
# Exercises may use OpenMP, and at::parallel_for is serial without it. A precompiled header must have
# the same flag as its users, so every target that includes libtorch gets it.
target_compile_options(clinic_torch INTERFACE -fopenmp)
target_link_options(clinic_torch INTERFACE -fopenmp)
# libtorch is a release build, and at::RecordFunction has other members without this.
target_compile_definitions(clinic_torch INTERFACE $<$<CONFIG:Debug>:NDEBUG>)
# The wheel of PyTorch 2.11 exports a std::filesystem::remove_all that crashes. The real one must
# come first.
target_link_options(clinic_torch INTERFACE "LINKER:--push-state,--no-as-needed,-lstdc++,--pop-state")

# CUDA is loaded on demand (harness/runtime/cuda_backend.hpp). These are linked only into an
# exercise that calls them itself.
if(CLINIC_CUDA_MAJOR)
  target_include_directories(clinic_torch SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(clinic_torch INTERFACE -Wl,--as-needed
    "${torch_cuda}" "${c10_cuda}" "$<TARGET_FILE:CUDA::cudart>")
endif()
