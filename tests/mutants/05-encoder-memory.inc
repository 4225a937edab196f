// Entry point: train_step
// Not applicable: kReturnPreviousResult
namespace lab {

void train_step(VideoClassifier& model, torch::optim::Optimizer& optimizer,
                const torch::Tensor& clips, const torch::Tensor& labels) {
  static mutants::Mutator mutator(/*late_call=*/17);
  mutator.call({clips, labels}, [&](const mutants::Tensors& inputs) {
    solution_train_step(model, optimizer, inputs[0], inputs[1]);
  });
}

}  // namespace lab
