"""Lab 08 with one thread for its one core, and no workers."""

import torch
from torch import nn

from peer import Run, named_weights, perform

WIDTH = 16


def train(run: Run) -> None:
    data, size = run.data(), run.knobs["batch_size"]
    run.seed()
    model = nn.Sequential(nn.Conv2d(3, WIDTH, 4, stride=4), nn.SiLU())
    model.extend([nn.Conv2d(WIDTH, WIDTH, 3, padding=1), nn.SiLU()])
    model.extend([nn.Flatten(), nn.Linear(WIDTH * 8 * 8, data.classes)])
    optimizer = torch.optim.SGD(model.parameters(), 0.05, fused=True)
    initial = named_weights(model)

    def step(number: int) -> None:
        indices = torch.arange(number * size, (number + 1) * size) % len(data.labels)
        pixels = data.images.index_select(0, indices).float().div_(128)
        logits = model(pixels.sub_(pixels.mean((1, 2, 3), keepdim=True)))
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits, data.labels[indices]).backward()
        optimizer.step()

    run.each_step(step)
    run.require_updates(model, initial)


perform(train)
