// Probes that read process-wide statistics from the kernel and from malloc.
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/probes/probe.hpp"
#include "platform/process_stats.hpp"

namespace clinic {
namespace {

class RssProbe : public Probe {
 public:
  void after_step(Series& series) override {
    series["rss_mib"].push_back(get_memory_usage(::getpid()).value_or(MemoryUsage{}).resident);
  }
};

class HeapProbe : public Probe {
 public:
  void after_step(Series& series) override {
    series["heap_mib"].push_back(get_live_heap_size() - baseline_);
  }

 private:
  static Mebibytes get_live_heap_size() {
#if __GLIBC_PREREQ(2, 33)
    const auto heap = ::mallinfo2();
#else
    const auto heap = ::mallinfo();  // Correct up to 2 GiB, far above any lab's limit.
#endif
    return (static_cast<double>(heap.uordblks) + static_cast<double>(heap.hblkhd)) /
           kBytesPerMebibyte;
  }

  Mebibytes baseline_ = get_live_heap_size();
};

class KernelProbe : public Probe {
 public:
  void before_steps() override { ::getrusage(RUSAGE_SELF, &previous_usage_); }

  void after_step(Series& series) override {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    series["page_faults"].push_back(
        static_cast<double>(usage.ru_minflt - previous_usage_.ru_minflt));
    series["context_switches"].push_back(static_cast<double>(
        usage.ru_nvcsw + usage.ru_nivcsw - previous_usage_.ru_nvcsw - previous_usage_.ru_nivcsw));
    previous_usage_ = usage;
  }

 private:
  rusage previous_usage_{};
};

}  // namespace

std::unique_ptr<Probe> make_kernel_probe() { return std::make_unique<KernelProbe>(); }
std::unique_ptr<Probe> make_rss_probe() { return std::make_unique<RssProbe>(); }
std::unique_ptr<Probe> make_heap_probe() { return std::make_unique<HeapProbe>(); }

}  // namespace clinic
