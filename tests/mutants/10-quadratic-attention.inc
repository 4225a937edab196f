// Entry point: attend
// Not applicable: kRepeatOneLateCall
namespace lab {

torch::Tensor attend(const torch::Tensor& queries, const torch::Tensor& keys,
                     const torch::Tensor& values, int64_t heads) {
  static mutants::Mutator mutator(/*late_call=*/4, /*row_dimension=*/1);
  return mutator.evaluate({queries, keys, values}, [&](const mutants::Tensors& inputs) {
    return mutants::Tensors{solution_attend(inputs[0], inputs[1], inputs[2], heads)};
  })[0];
}

}  // namespace lab
