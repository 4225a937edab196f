"""Lab 10 with fused attention."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from peer import Run, named_weights, perform

WIDTH = 32
HEADS = 4
SHADES = 32


class PixelModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(SHADES, WIDTH)
        self.queries, self.keys, self.values = (nn.Linear(WIDTH, WIDTH, False) for _ in range(3))
        self.output = nn.Linear(WIDTH, SHADES)

    def forward(self, shades: Tensor) -> Tensor:
        positions = torch.arange(shades.size(1)).unsqueeze(1)
        x = self.embedding(shades) + torch.sin(positions * torch.logspace(0, -3, WIDTH))
        q, k, v = (
            project(x).unflatten(2, (HEADS, -1)).transpose(1, 2)
            for project in (self.queries, self.keys, self.values)
        )
        attended = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        logits: Tensor = self.output(x + attended.transpose(1, 2).flatten(2))
        return logits


def train(run: Run) -> None:
    stream, size = run.data().images.flatten(), run.knobs["batch_size"]
    run.seed()
    model = PixelModel()
    optimizer = torch.optim.SGD(model.parameters(), 1.0)
    initial = named_weights(model)
    lengths = [run.knobs["length"] // 4] * 2 + [run.knobs["length"]] * (run.steps - 2)
    counts = [size * (length + 1) for length in lengths]

    def step(number: int) -> None:
        indices = (sum(counts[:number]) + torch.arange(counts[number])).view(size, -1)
        shades = stream.take(indices % len(stream)).long() // (256 // SHADES)
        logits = model(shades[:, :-1]).flatten(0, 1)
        optimizer.zero_grad()
        F.cross_entropy(logits, shades[:, 1:].flatten()).backward()
        optimizer.step()

    run.each_step(step)
    run.require_updates(model, initial)


perform(train)
