#include "harness/runtime/cuda_backend.hpp"

#include <ATen/detail/CUDAHooksInterface.h>
#include <dlfcn.h>

#include "platform/error.hpp"

namespace clinic::cuda {
namespace {

constexpr const char* kPluginPath = CLINIC_CUDA_PLUGIN;

void* open_plugin() {
  return *kPluginPath == '\0' ? nullptr : ::dlopen(kPluginPath, RTLD_LAZY | RTLD_GLOBAL);
}

const Backend& load_backend() {
  if (*kPluginPath == '\0') throw Error("this build's libtorch has no CUDA");
  void* plugin = open_plugin();
  void* entry_point = plugin == nullptr ? nullptr : ::dlsym(plugin, "clinic_cuda_backend");
  if (entry_point == nullptr) throw Error("CUDA's libraries cannot be loaded: {}", ::dlerror());
  if (!at::detail::getCUDAHooks().hasCUDART())
    throw Error("the CUDA plug-in was loaded after libtorch had checked for CUDA");
  return *reinterpret_cast<const Backend* (*)()>(entry_point)();
}

}  // namespace

void load_plugin() noexcept { open_plugin(); }

const Backend& get_backend() {
  static const Backend& instance = load_backend();
  return instance;
}

}  // namespace clinic::cuda
