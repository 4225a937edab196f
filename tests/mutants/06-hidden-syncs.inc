// Entry point: make_trainer
// Not applicable: kReturnPreviousResult
namespace lab {

class MutantTrainer : public Trainer {
 public:
  explicit MutantTrainer(std::unique_ptr<Trainer> trainer) : trainer_(std::move(trainer)) {}

  void train_step(const Batch& batch) override {
    mutator_.call({batch.images, batch.labels}, [&](const mutants::Tensors& inputs) {
      trainer_->train_step({inputs[0], inputs[1]});
    });
  }

  void test_step(const Batch& batch) override { trainer_->test_step(batch); }
  EpochReport end_epoch() override { return trainer_->end_epoch(); }

 private:
  std::unique_ptr<Trainer> trainer_;
  mutants::Mutator mutator_{/*late_call=*/8};
};

std::unique_ptr<Trainer> make_trainer(Classifier& model, torch::optim::Optimizer& optimizer,
                                      torch::Device device) {
  return std::make_unique<MutantTrainer>(solution_make_trainer(model, optimizer, device));
}

}  // namespace lab
