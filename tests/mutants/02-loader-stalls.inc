// Entry point: make_loader
// Not applicable: kRepeatOneLateCall
namespace lab {

class MutantLoader : public Loader {
 public:
  explicit MutantLoader(const LoaderOptions& options) : loader_(solution_make_loader(options)) {}

  std::optional<Batch> next() override {
    const std::optional<Batch> batch = loader_->next();
    if (!batch) return std::nullopt;
    const mutants::Tensors results = mutator_.evaluate(
        {batch->data, batch->target}, [](const mutants::Tensors& inputs) { return inputs; });
    return Batch(results[0], results[1]);
  }

 private:
  std::unique_ptr<Loader> loader_;
  mutants::Mutator mutator_{/*late_call=*/53};
};

std::unique_ptr<Loader> make_loader(const LoaderOptions& options) {
  return std::make_unique<MutantLoader>(options);
}

}  // namespace lab
