"""Lab 07 with validation in inference mode."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from peer import Run, named_weights, perform

WIDTH = 16
DEPTH = 8
TRAINING_STEPS = 3


def make_layers(classes: int) -> nn.Module:
    layers = nn.Sequential()
    for layer in range(DEPTH):
        conv = nn.Conv2d(WIDTH if layer else 3, WIDTH, 3, padding=1, bias=False)
        layers.extend([conv, nn.BatchNorm2d(WIDTH, momentum=0.9), nn.SiLU()])
    return layers.extend([nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(4 * WIDTH, classes)])


def train(run: Run) -> None:
    data = run.data()
    run.seed()
    layers = make_layers(data.classes)
    model = nn.ModuleDict({"layers": layers})
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    initial = named_weights(model)
    small, large = run.knobs["batch_size"], run.knobs["validation_batch_size"]
    validation = [large] * (run.knobs["batches"] - 1) + [(large + 1) // 2]
    sizes = [small] * TRAINING_STEPS + validation + [0, small]
    probabilities: list[Tensor] = []
    total_loss = torch.zeros(1)

    def step(number: int) -> None:
        images, labels = data.take(sum(sizes[:number]), sizes[number])
        if number < TRAINING_STEPS or number + 1 == len(sizes):
            optimizer.zero_grad()
            F.cross_entropy(layers.train()(images), labels).backward()
            optimizer.step()
        elif sizes[number] > 0:
            with torch.inference_mode():
                logits = layers.eval()(images)
                total_loss.add_(F.cross_entropy(logits, labels, reduction="sum"))
                probabilities.append(logits.softmax(1))

    run.each_step(step)
    run.require_updates(model, initial)
    run.require("validation loss", total_loss / sum(validation), within=1e-4)
    run.require("probabilities", torch.cat(probabilities).flatten(), within=1e-4)


perform(train)
