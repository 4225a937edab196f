// Entry point: make_trainer
// Not applicable: kReturnPreviousResult
namespace lab {

class MutantTrainer : public Trainer {
 public:
  explicit MutantTrainer(std::unique_ptr<Trainer> trainer) : trainer_(std::move(trainer)) {}

  void step(const Batch& batch) override {
    mutator_.call({batch.images, batch.labels},
                  [&](const mutants::Tensors& inputs) { trainer_->step({inputs[0], inputs[1]}); });
  }

 private:
  std::unique_ptr<Trainer> trainer_;
  mutants::Mutator mutator_{/*late_call=*/7};
};

std::unique_ptr<Trainer> make_trainer(const torch::nn::Sequential& model,
                                      torch::optim::Optimizer& optimizer, torch::Device device,
                                      const Container& container) {
  return std::make_unique<MutantTrainer>(
      solution_make_trainer(model, optimizer, device, container));
}

}  // namespace lab
