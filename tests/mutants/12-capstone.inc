// Entry point: learn
// Not applicable: kReturnPreviousResult
namespace lab {

void learn(Model& model, torch::optim::Optimizer& optimizer, const Photos& batch) {
  static mutants::Mutator mutator(/*late_call=*/13);
  mutator.call({batch.images, batch.photographers, batch.labels},
               [&](const mutants::Tensors& inputs) {
                 solution_learn(model, optimizer, {inputs[0], inputs[1], inputs[2]});
               });
}

}  // namespace lab
