// Entry point: make_trainer
// Not applicable: kReturnPreviousResult
namespace lab {

class MutantTrainer : public Trainer {
 public:
  explicit MutantTrainer(std::unique_ptr<Trainer> trainer) : trainer_(std::move(trainer)) {}

  void train_step(const Batch& batch) override { trainer_->train_step(batch); }

  void validation_step(const Batch& batch) override {
    mutator_.call({batch.images, batch.labels}, [&](const mutants::Tensors& inputs) {
      trainer_->validation_step({inputs[0], inputs[1]});
    });
  }

  Validation end_validation() override { return trainer_->end_validation(); }

 private:
  std::unique_ptr<Trainer> trainer_;
  mutants::Mutator mutator_{/*late_call=*/3};
};

std::unique_ptr<Trainer> make_trainer(Network& model, torch::optim::Optimizer& optimizer) {
  return std::make_unique<MutantTrainer>(solution_make_trainer(model, optimizer));
}

}  // namespace lab
