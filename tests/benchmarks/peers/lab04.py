"""Lab 04 with large batches of resident data, channels-last and SGD's fused kernel.

On a GPU it also has mixed precision and cuDNN's choice of kernels, and may be compiled.
"""

import copy
import sys

import torch
from torch import Tensor, nn

from peer import Images, Run, flatten, perform, put_channels_last

# Batch size, peak rate, and the share of the epoch over which the rate rises: the solutions'.
SCHEDULES = {"cpu": (32, 0.06, 0.0), "cuda": (500, 0.2, 0.25)}


def normalised_conv(wide: int, out: int, kernel: int, stride: int) -> nn.Module:
    conv = nn.Conv2d(wide, out, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(out))


class ResidualBlock(nn.Module):
    def __init__(self, width: int, stride: int) -> None:
        super().__init__()
        out = width * stride
        self.first = normalised_conv(width, out, 3, stride)
        self.second = normalised_conv(out, out, 3, 1)
        self.shortcut = normalised_conv(width, out, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(self.second(self.first(x).relu_()).add_(self.shortcut(x)))


def make_model(classes: int, width: int, resnet18: bool) -> nn.Module:
    model = nn.Sequential(normalised_conv(3, width, 3, 1 if resnet18 else 2), nn.ReLU(inplace=True))
    for stride in [1, 2, 2, 2] if resnet18 else [1, 2, 2]:
        model.append(ResidualBlock(width, stride))
        width *= stride
        if resnet18:
            model.append(ResidualBlock(width, 1))
    return model.extend([nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, classes)])


class Trainer:
    def __init__(self, run: Run, model: nn.Module) -> None:
        self.device, self.model = run.device, model
        _, self.peak_rate, self.warm_up = SCHEDULES[run.device.type]
        self.optimizer = torch.optim.SGD(model.parameters(), 0, momentum=0.9, fused=True)
        compiles = run.style == "compiled"
        self.loss_of = torch.compile(self.loss, mode="reduce-overhead", disable=not compiles)

    def hold(self, images: Tensor, labels: Tensor) -> None:
        self.images = images.to(self.device).permute(0, 2, 3, 1).contiguous()
        self.labels = labels.to(self.device)

    def loss(self, images: Tensor, labels: Tensor) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.device.type == "cuda"):
            return nn.functional.cross_entropy(self.model(images.permute(0, 3, 1, 2) / 255), labels)

    def step(self, batch: Tensor, progress: float) -> None:
        rise = progress / self.warm_up if progress < self.warm_up else 1
        share = min(rise, (1 - progress) / (1 - self.warm_up))
        self.optimizer.param_groups[0]["lr"] = self.peak_rate * max(share, 0.01)
        self.optimizer.zero_grad()
        loss = self.loss_of(self.images.index_select(0, batch), self.labels.index_select(0, batch))
        loss.backward()
        self.optimizer.step()


def require_accuracy(run: Run, model: nn.Module, data: Images) -> None:
    """Over a whole epoch rounding sets the weights apart, so the two models are scored."""

    @torch.no_grad()
    def accuracy() -> float:
        images, labels = data.take(run.knobs["samples"], len(data.labels) - run.knobs["samples"])
        guesses = model.eval()(images.to(run.device)).argmax(1).cpu()
        return float(guesses.eq(labels).float().mean())

    own = accuracy()
    tensors = [*model.parameters(), *model.buffers()]
    parts = run.evidence("final").split([each.numel() for each in tensors])
    for tensor, part in zip(tensors, parts, strict=True):
        tensor.detach().copy_(part.view(tensor.shape))
    if abs(own - accuracy()) > 0.03:
        sys.exit(f"not the same work: the accuracy is {own:.1%}, and not {accuracy():.1%}")


def train(run: Run) -> None:
    torch.backends.cudnn.benchmark = True
    data, samples = run.data(), run.knobs["samples"]
    batches = run.evidence("order").long().to(run.device).split(SCHEDULES[run.device.type][0])
    run.seed()
    model = make_model(data.classes, run.knobs["width"], run.knobs["resnet18"] > 0).to(run.device)
    put_channels_last(model)
    initial, start = copy.deepcopy(model.state_dict()), flatten(model.parameters())
    trainer = Trainer(run, model)

    # As for the solution, a GPU's kernels are chosen, and here compiled, before the clock starts.
    for _ in range(run.knobs["warm_up_steps"]):
        trainer.hold(data.images[:samples], data.labels[:samples])
        trainer.step(batches[0], 0)
    model.load_state_dict(initial)
    trainer.optimizer.state.clear()

    early: list[Tensor] = []

    def step(number: int) -> None:
        if number == 0:
            trainer.hold(data.images[:samples], data.labels[:samples])
        if number == 2 and run.device.type == "cpu":
            early.append(flatten(model.parameters()))
        trainer.step(batches[number], number / run.steps)

    run.each_step(step)
    for weights in early:
        # Rounding flips a few ReLUs: two layouts in C++ are up to 0.02 apart by then.
        run.require("parameters-2", weights, within=0.05, start=start)
    require_accuracy(run, model, data)


perform(train)
