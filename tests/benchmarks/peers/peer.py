"""What every Python peer needs: its job, the judge's marks, a step clock and the check of its work.

./clinic bench starts a peer with one argument, the job as JSON, just after a run of the lab's
solution with the same data, seed and knobs. The peer must reproduce what that run left as evidence.
"""

import ctypes
import gc
import json
import os
import socket
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
import torch._dynamo  # Optimizers import this on first use, which would count as training.
from torch import Tensor, nn

CHANNEL_DESCRIPTOR = 3


def flatten(tensors: Iterable[Tensor]) -> Tensor:
    return torch.cat([each.detach().to("cpu", torch.float32).reshape(-1) for each in tensors])


def weights_of(model: nn.Module) -> Tensor:
    return flatten([*model.parameters(), *model.buffers()])


def named_weights(model: nn.Module) -> dict[str, Tensor]:
    return {name: flatten([weights]) for name, weights in model.state_dict().items()}


def put_channels_last(model: nn.Module) -> None:
    for weights in model.parameters():
        if weights.dim() == 4:
            weights.data = weights.data.contiguous(memory_format=torch.channels_last)


def read_idx(file: Path) -> Tensor:
    content = np.fromfile(file, np.uint8)
    end = 4 + 4 * int(content[3])
    return torch.from_numpy(content[end:]).view(content[4:end].view(">u4").tolist())


class Images:
    """uint8 [N, 3, side, side] and their labels, from a directory as the kit writes it."""

    def __init__(self, directory: Path) -> None:
        self.images = read_idx(directory / "images-idx4-ubyte").permute(0, 3, 1, 2).contiguous()
        self.labels = read_idx(directory / "labels-idx1-ubyte").long()
        self.classes = int(self.labels.max()) + 1

    def take(self, first: int, count: int) -> tuple[Tensor, Tensor]:
        indices = torch.arange(first, first + count) % len(self.labels)
        return self.images.index_select(0, indices) / 255, self.labels[indices]


class Run:
    def __init__(self) -> None:
        job = json.loads(sys.argv[1])
        self.knobs: dict[str, int] = job["knobs"]
        self.steps: int = job["steps"]
        self.device = torch.device(job["device"])
        self.style: str = job["style"]
        self.mirror: str = job["mirror"]
        self.data_folder = Path(job["data"])
        self.cache = Path(job["cache"])
        self._seed: int = job["seed"]
        self._evidence = Path(job["evidence"])
        self._channel = socket.socket(fileno=CHANNEL_DESCRIPTOR)
        self._step_ms: list[float] = []
        if job["one_core"]:
            os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
        torch.set_num_threads(self.knobs["threads"])
        # The interpreter and its imports count for nothing, in memory or in collections.
        gc.freeze()
        # Otherwise training would fill what the imports freed, which would not be counted.
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        self._mark("init")

    def data(self) -> Images:
        return Images(self.data_folder)

    def seed(self) -> None:
        torch.manual_seed(self._seed)

    def each_step(self, body: Callable[[int], object]) -> None:
        self._wait_for_device()
        self._mark("train")
        for step in range(self.steps):
            begun = time.perf_counter()
            body(step)
            if step + 1 == self.steps:
                self._wait_for_device()
            self._step_ms.append(1000 * (time.perf_counter() - begun))
        self._mark("shut-down")

    def evidence(self, name: str) -> Tensor:
        return torch.from_numpy(np.fromfile(self._evidence / name, np.float32))

    def evidence_names(self, pattern: str) -> list[str]:
        return sorted(file.name for file in self._evidence.glob(pattern))

    def require(self, name: str, actual: Tensor, within: float, start: Tensor | float = 0) -> None:
        """`within` is a share of how far the solution's values are from `start`."""
        expected = self.evidence(name)
        if expected.shape != actual.shape:
            sys.exit(f"not the same work: '{name}' has {len(actual)} values, not {len(expected)}")
        error, length = (actual - expected).norm(), (expected - start).norm()
        if not error <= within * length:
            sys.exit(f"not the same work: '{name}' is off by {error / length:.2g}")

    def require_updates(self, model: nn.Module, initial: dict[str, Tensor]) -> None:
        """For a lab that saves the change of each tensor of weights."""
        final = named_weights(model)
        if self.evidence_names("change of *") != sorted(f"change of {name}" for name in final):
            sys.exit("not the same work: the models have different tensors")
        for name, weights in final.items():
            self.require(f"change of {name}", weights - initial[name], within=0.002)

    def finish(self) -> None:
        self._mark("end")
        self._tell({"series": {"step_ms": self._step_ms}})

    def _wait_for_device(self) -> None:
        if self.device.type == "cuda":
            torch.cuda.synchronize()

    def _tell(self, message: object) -> None:
        self._channel.sendall(json.dumps(message).encode() + b"\n")

    def _mark(self, phase: str) -> None:
        self._tell({"mark": phase, "clock": time.monotonic()})
        self._channel.recv(1)


def perform(train: Callable[[Run], None]) -> None:
    run = Run()
    train(run)
    run.finish()
