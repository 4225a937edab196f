// Entry point: train_step
// Not applicable: kReturnPreviousResult
namespace lab {

void train_step(AutoEncoder& model, torch::optim::Optimizer& optimizer, const torch::Tensor& images,
                int64_t step) {
  static mutants::Mutator mutator(/*late_call=*/1503);
  mutator.call({images}, [&](const mutants::Tensors& inputs) {
    solution_train_step(model, optimizer, inputs[0], step);
  });
}

}  // namespace lab
