// Entry point: make_trainer
// Not applicable: kReturnPreviousResult
namespace lab {

class MutantTrainer : public Trainer {
 public:
  explicit MutantTrainer(std::unique_ptr<Trainer> trainer) : trainer_(std::move(trainer)) {}

  void step(const torch::Tensor& indices, double progress) override {
    mutator_.call({indices},
                  [&](const mutants::Tensors& inputs) { trainer_->step(inputs[0], progress); });
  }

 private:
  std::unique_ptr<Trainer> trainer_;
  mutants::Mutator mutator_{/*late_call=*/101};
};

std::unique_ptr<Trainer> make_trainer(ResNet& model, const Dataset& data, torch::Device device) {
  return std::make_unique<MutantTrainer>(solution_make_trainer(model, data, device));
}

}  // namespace lab
