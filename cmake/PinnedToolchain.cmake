# Under ./clinic, selects the pinned compiler and libraries over any that the shell names.
# Elsewhere CMake's usual search applies.
if(DEFINED ENV{CLINIC_PREFIX} AND NOT DEFINED CMAKE_CXX_COMPILER)
  set(prefix "$ENV{CLINIC_PREFIX}")
  foreach(variable CXXFLAGS LDFLAGS CMAKE_PREFIX_PATH)
    unset(ENV{${variable}})
  endforeach()
  set(CMAKE_CXX_COMPILER "${prefix}/bin/clang++" CACHE FILEPATH "")
  set(CMAKE_AR "${prefix}/bin/x86_64-conda-linux-gnu-ar" CACHE FILEPATH "")
  set(CMAKE_RANLIB "${prefix}/bin/x86_64-conda-linux-gnu-ranlib" CACHE FILEPATH "")
  set(CMAKE_PREFIX_PATH "${prefix}" CACHE PATH "")
  # An RPATH, unlike a RUNPATH, wins over another libtorch in LD_LIBRARY_PATH.
  set(CMAKE_EXE_LINKER_FLAGS "-fuse-ld=lld -Wl,--disable-new-dtags" CACHE STRING "")
  set(CMAKE_COMPILE_WARNING_AS_ERROR ON CACHE BOOL "")
endif()
