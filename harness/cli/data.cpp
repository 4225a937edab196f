// clinic data: lists, fetches and verifies data sets.
#include <fmt/format.h>

#include "harness/app/dataset_lookup.hpp"
#include "harness/app/student_work.hpp"
#include "harness/cli/commands.hpp"
#include "harness/report/progress.hpp"
#include "harness/report/text.hpp"

namespace clinic {

ExitStatus handle_data_list(const NoOptions& /*options*/) {
  fmt::print("{:<15}Noisy stripes in ten classes, new for every seed. The default.\n",
             kGeneratedDataset);
  for (const PublicDataset& dataset : get_public_datasets()) {
    const auto directory = DataStore().find(dataset);
    fmt::print("{:<15}{}.\n{:<15}{}\n", dataset.name, dataset.description, "",
               directory ? "In " + format_path(*directory)
                         : fmt::format("Not here; ./clinic data fetch {} downloads {:.0f} MB",
                                       dataset.name, static_cast<double>(dataset.bytes()) / 1e6));
  }
  fmt::print(
      "\nTo use one, or your own directory or archive: ./clinic run 4 --dataset NAME|PATH\n");
  return ExitStatus::kPass;
}

ExitStatus handle_data_fetch(const FetchDataOptions& options) {
  for (const std::string& name : options.dataset_names) get_public_dataset(name);
  if (is_container_image())
    open_writable_workspace(options.checkout);  // An image keeps its data there.
  const DataStore store;
  for (const std::string& name : options.dataset_names) {
    const PublicDataset& dataset = get_public_dataset(name);
    ProgressIndicator progress;
    const bool fetched =
        store.fetch(dataset, options.mirror_url.empty() ? dataset.url : options.mirror_url,
                    [&](const std::string& state) { progress.show(dataset.name + ": " + state); });
    progress.clear();
    fmt::print("{} is {}verified, in {}\n", dataset.name,
               fetched ? "fetched and " : "here already and ",
               format_path(store.directory(dataset)));
  }
  return ExitStatus::kPass;
}

ExitStatus handle_data_verify(const VerifyDataOptions& options) {
  const std::vector<std::string> names =
      options.names_or_paths.empty() ? list_local_datasets() : options.names_or_paths;
  if (names.empty()) fmt::print("No data set has been fetched.\n");
  ExitStatus status = ExitStatus::kPass;
  for (const std::string& name : names) {
    ProgressIndicator progress;
    progress.show(name + ": reading");
    const auto [errors, inventory] = verify_named_dataset(name);
    progress.clear();
    fmt::print(
        "{}: {}\n", sanitise_text(name),
        errors.empty() ? "sound, with " + sanitise_text(format_inventory(inventory)) : "NOT sound");
    for (const std::string& error : errors) fmt::print("  {}\n", sanitise_text(error));
    if (!errors.empty()) status = ExitStatus::kFail;
  }
  return status;
}

}  // namespace clinic
