"""Lab 11 with a sparse gradient."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from peer import Run, named_weights, perform

WIDTH = 32
EVERY_NTH_PIXEL = 37


class BagModel(nn.Module):
    def __init__(self, vocabulary: int, classes: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.empty(vocabulary, WIDTH).uniform_(-0.1, 0.1))
        self.head = nn.Linear(WIDTH, classes)


def tokenise(images: Tensor, vocabulary: int) -> Tensor:
    pixels = images.flatten(2)[:, :, ::EVERY_NTH_PIXEL].long()
    colours = (pixels * torch.tensor([65_536, 256, 1]).view(3, 1)).sum(1)
    return F.pad(colours % vocabulary, (1, 0))


def train(run: Run) -> None:
    data, size, vocabulary = run.data(), run.knobs["batch_size"], run.knobs["vocabulary"]
    tokens, labels = tokenise(data.images, vocabulary).split(size), data.labels.split(size)
    run.seed()
    model = BagModel(vocabulary, data.classes)
    optimizer = torch.optim.SGD(model.parameters(), 0.5)
    initial = named_weights(model)
    table, head = model.table, model.head

    def step(number: int) -> None:
        batch = number % len(tokens)
        bags = F.embedding(tokens[batch], table, sparse=True).mean(1)
        optimizer.zero_grad()
        F.cross_entropy(head(bags), labels[batch]).backward()
        optimizer.step()

    run.each_step(step)
    run.require_updates(model, initial)


perform(train)
