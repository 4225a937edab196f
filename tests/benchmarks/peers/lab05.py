"""Lab 05 with no graph through the encoder, and oneDNN's caches bounded."""

import os

os.environ |= {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "32", "LRU_CACHE_CAPACITY": "32"}

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from peer import Run, named_weights, perform

FRAMES = 15
TOKEN_WIDTH = 32
LAYERS = [(16, 1), (8, 2), (16, 1), (8, 1), (32, 2), (32, 1), (64, 2)]  # Width and stride.


class Head(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.projection = nn.Linear(LAYERS[-1][0], TOKEN_WIDTH)
        self.class_token = nn.Parameter(0.02 * torch.randn(1, 1, TOKEN_WIDTH))
        self.positions = nn.Parameter(0.02 * torch.randn(FRAMES + 1, 1, TOKEN_WIDTH))
        self.transformer = nn.TransformerEncoderLayer(
            TOKEN_WIDTH, 4, 2 * TOKEN_WIDTH, dropout=0, activation="gelu"
        )
        self.classifier = nn.Linear(TOKEN_WIDTH, classes)

    def forward(self, features: Tensor) -> Tensor:
        frames = self.projection(features).transpose(0, 1)
        tokens = torch.cat([self.class_token.expand(1, len(features), -1), frames])
        logits: Tensor = self.classifier(self.transformer(tokens + self.positions)[0])
        return logits


def make_encoder() -> nn.Module:
    encoder, wide = nn.Sequential(), 3
    for width, stride in LAYERS:
        conv = nn.Conv2d(wide, width, 3, stride, padding=1, bias=False)
        nn.init.kaiming_normal_(conv.weight)
        encoder.extend([conv, nn.BatchNorm2d(width), nn.ReLU(inplace=True)])
        wide = width
    return encoder.extend([nn.AdaptiveAvgPool2d(1), nn.Flatten()]).eval()


def train(run: Run) -> None:
    data, size = run.data(), run.knobs["batch_size"]
    sides = run.evidence("sides").int().tolist()
    run.seed()
    head, encoder = Head(data.classes), make_encoder()
    model = nn.ModuleDict({"head": head, "encoder": encoder})
    optimizer = torch.optim.SGD(head.parameters(), 0.01, momentum=0.9)
    initial = named_weights(model)

    def step(number: int) -> None:
        frames, labels = data.take(number * size * FRAMES, size * FRAMES)
        clips = F.interpolate(frames, sides[number], mode="bilinear").unflatten(0, (size, FRAMES))
        with torch.no_grad():
            features = torch.stack([encoder(each) for each in clips.unbind(1)], 1)
        optimizer.zero_grad()
        F.cross_entropy(head(features), labels[::FRAMES]).backward()
        optimizer.step()

    run.each_step(step)
    run.require_updates(model, initial)


perform(train)
