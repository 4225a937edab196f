#include "harness/probes/operator_hook.hpp"

namespace clinic {
namespace {

// libtorch takes plain function pointers, so one pair of them serves all hooks.
std::vector<OperatorHook*> hooks;
at::CallbackHandle handle = 0;
thread_local int call_depth = 0;

}  // namespace

OperatorHook::OperatorHook(Observer before, Observer after)
    : before_(std::move(before)), after_(std::move(after)) {
  hooks.push_back(this);
  if (hooks.size() > 1) return;
  handle = at::addGlobalCallback(at::RecordFunctionCallback(on_call_start, on_call_end)
                                     .scopes({at::RecordScope::FUNCTION})
                                     .needsInputs(true)
                                     .needsOutputs(true));
}

OperatorHook::~OperatorHook() {
  if (hooks.size() == 1) at::removeCallback(handle);
  std::erase(hooks, this);
}

std::unique_ptr<at::ObserverContext> OperatorHook::on_call_start(const at::RecordFunction& call) {
  if (call_depth++ > 0) return nullptr;
  for (const OperatorHook* hook : hooks) {
    if (hook->enabled) hook->before_(call);
  }
  return nullptr;
}

void OperatorHook::on_call_end(const at::RecordFunction& call, at::ObserverContext* /*context*/) {
  if (--call_depth > 0) return;
  for (const OperatorHook* hook : hooks) {
    if (hook->enabled && hook->after_) hook->after_(call);
  }
}

}  // namespace clinic
