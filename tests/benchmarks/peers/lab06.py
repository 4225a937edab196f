"""Lab 06 with gradients accumulated over micro-batches, and the losses read once an epoch."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from peer import Run, perform, weights_of

MICRO_BATCH = 8
TEST_BATCHES = 2
BLOCKS = 10


class Network(nn.Module):
    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, width, 3, padding=1)
        self.output = nn.Linear(width, classes)
        self.blocks = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for _ in range(BLOCKS))

    def forward(self, images: Tensor) -> Tensor:
        x = self.stem(images)
        for block in self.blocks:
            x = x + F.gelu(block(x))
        logits: Tensor = self.output(x.mean((2, 3)))
        return logits


def plan(run: Run) -> list[tuple[str, int]]:
    """Each step's task and batch size."""
    size = run.knobs["batch_size"]
    epoch = []
    for task, count in ("train", run.knobs["batches"]), ("test", TEST_BATCHES):
        epoch += [(task, size)] * (count - 1) + [(task, max(1, size * 27 // 32))]
    return [*epoch, ("report", 0)] * run.knobs["epochs"]


def train(run: Run) -> None:
    data, steps = run.data(), plan(run)
    sizes = [size for _, size in steps]
    batches = [
        (data.images[indices] / 64 - 2, data.labels[indices])
        for indices in (torch.arange(sum(sizes)) % len(data.labels)).split(sizes)
    ]
    run.seed()
    model = Network(run.knobs["width"], data.classes)
    del data
    optimizer = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9)
    start = weights_of(model)
    totals = torch.zeros(2, 2, dtype=torch.float64)  # Loss and samples, of training and testing.
    losses: list[float] = []

    def learn(images: Tensor, labels: Tensor, batch_size: int) -> None:
        loss = F.cross_entropy(model(images), labels, reduction="sum")
        (loss / batch_size).backward()
        totals[0, 0] += loss.detach()

    def step(number: int) -> None:
        task, size = steps[number]
        images, labels = batches[number]
        if task == "train":
            optimizer.zero_grad()
            for first in range(0, size, MICRO_BATCH):
                part = slice(first, first + MICRO_BATCH)
                learn(images[part], labels[part], size)
            optimizer.step()
            totals[0, 1] += size
        elif task == "test":
            with torch.no_grad():
                totals[1, 0] += F.cross_entropy(model(images), labels, reduction="sum")
            totals[1, 1] += size
        else:
            losses.extend((totals[:, 0] / totals[:, 1]).tolist())
            totals.zero_()

    run.each_step(step)
    run.require("window-0-after", weights_of(model), within=0.001, start=start)
    reports = run.evidence("reports").view(run.knobs["epochs"], -1)
    reports[:, :2] = torch.tensor(losses).view(-1, 2)  # The other columns are the profile.
    run.require("reports", reports.flatten(), within=1e-7)


perform(train)
