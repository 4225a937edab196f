"""Lab 09 with one call for all samples."""

import torch
from torch import Tensor

from peer import Images, Run, flatten, perform

SMALL_STEPS = 9
LARGE_OVER_SMALL = 16


def make_predictions(data: Images, size: int) -> tuple[Tensor, Tensor, Tensor]:
    indices = torch.randint(len(data.labels), (size,))
    labels = data.labels[indices]
    guesses = labels.where(torch.rand(size) < 0.45, torch.randint_like(labels, data.classes))
    scores = torch.rand(size, data.classes) + 2 * torch.eye(data.classes)[guesses]
    return data.images[indices], labels, scores


def summarise(images: Tensor, labels: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
    classes, guesses = scores.size(1), scores.argmax(1)
    counts = guesses.add(labels, alpha=classes).bincount(minlength=classes * classes)
    return counts.view(classes, -1), images.index_select(0, guesses.ne(labels).nonzero().flatten())


def fingerprints(images: Tensor) -> Tensor:
    pixels = images.flatten(1).int()
    return (pixels * (torch.arange(pixels.size(1), dtype=torch.int32) % 13 + 1)).sum(1)


def train(run: Run) -> None:
    data, large = run.data(), run.knobs["samples"]
    run.seed()
    sizes = [large // LARGE_OVER_SMALL] * SMALL_STEPS + [large] * 2
    sets = [make_predictions(data, size) for size in sizes]
    results: list[tuple[Tensor, Tensor]] = []

    run.each_step(lambda number: results.append(summarise(*sets[number])))
    run.require("confusion matrices", flatten(counts for counts, _ in results), within=0)
    mistakes = flatten(fingerprints(images) for _, images in results)
    run.require("fingerprints of the mistakes", mistakes, within=0)


perform(train)
