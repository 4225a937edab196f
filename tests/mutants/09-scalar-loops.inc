// Entry point: summarise
// Not applicable: kRepeatOneLateCall
namespace lab {

Metrics summarise(const Predictions& predictions) {
  static mutants::Mutator mutator(/*late_call=*/10);
  const mutants::Tensors results = mutator.evaluate(
      {predictions.images, predictions.labels, predictions.scores},
      [](const mutants::Tensors& inputs) {
        const Metrics metrics = solution_summarise({inputs[0], inputs[1], inputs[2]});
        return mutants::Tensors{metrics.confusion, metrics.mistakes};
      });
  return {results[0], results[1]};
}

}  // namespace lab
