"""Lab 01 with subnormals flushed, channels-last and Adam's fused kernel."""

import torch
from torch import nn

from peer import Run, perform, put_channels_last, weights_of

LAYERS = [(5, 1), (5, 1), (4, 2), (3, 2), (5, 1)]  # Kernel and stride.


def make_model(width: int) -> nn.Module:
    encoder, decoder = nn.Sequential(), nn.Sequential()
    for i, (down, up) in enumerate(zip(LAYERS, reversed(LAYERS), strict=True)):
        is_last = i + 1 == len(LAYERS)
        encoder.append(nn.Conv2d(width if i else 1, width, *down))
        decoder.append(nn.ConvTranspose2d(width, 1 if is_last else width, *up))
        if not is_last:
            encoder.append(nn.ReLU(inplace=True))
            decoder.append(nn.ReLU(inplace=True))
    return encoder + decoder


def train(run: Run) -> None:
    torch.set_flush_denormal(True)
    run.seed()
    model = make_model(run.knobs["width"])
    put_channels_last(model)
    optimizer = torch.optim.Adam(model.parameters(), 0.002, weight_decay=1e-4, fused=True)
    batches = (run.data().images.float().mean(1, keepdim=True) / 255).split(run.knobs["batch_size"])
    trail = [weights_of(model)]

    def step(number: int) -> None:
        if number == 4:
            trail.append(weights_of(model))
        images = batches[number % len(batches)]
        loss = nn.functional.mse_loss(model(images), images, reduction="sum") / (2 * len(images))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    run.each_step(step)
    run.require("window-0-after", trail[1], within=0.01, start=trail[0])


perform(train)
