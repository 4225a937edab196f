"""Lab 03 with a cache that is locked, and verified against the server's ETag."""

import fcntl
import hashlib
import tarfile
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import torch
from torch import Tensor, nn

from peer import Images, Run, flatten, perform

BATCH_SIZE = 32
MOST_CLASSES = 256
WEB = build_opener(ProxyHandler({}))


def prepare_dataset(url: str, cache: Path) -> Images:
    archive = cache / "dataset.tar.gz"
    with (cache / "lock").open("w") as lock, tempfile.TemporaryDirectory() as directory:
        fcntl.flock(lock, fcntl.LOCK_EX)
        expected = WEB.open(Request(url, method="HEAD")).headers["ETag"].strip('"')
        if not archive.exists() or hashlib.sha256(archive.read_bytes()).hexdigest() != expected:
            archive.write_bytes(WEB.open(url).read())
        with tarfile.open(archive, "r|gz", bufsize=1 << 18) as files:
            files.extractall(directory, filter="data")
        return Images(Path(directory))


def train(run: Run) -> None:
    run.seed()
    model = nn.Sequential()
    for shape in [(3, 16, 3, 1), (16, 32, 3, 2), (32, 32, 3, 2)]:
        model.extend([nn.Conv2d(*shape, padding=1), nn.ReLU(inplace=True)])
    model.extend([nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(32, MOST_CLASSES)])
    optimizer = torch.optim.SGD(model.parameters(), 0.05, fused=True)

    def train_on(images: Tensor, labels: Tensor) -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images / 255), labels).backward()
        optimizer.step()

    train_on(torch.zeros(BATCH_SIZE, 3, 32, 32), torch.zeros(BATCH_SIZE, dtype=torch.int64))
    loaded: list[Images] = []

    def step(number: int) -> None:
        if number == 0:
            loaded.append(prepare_dataset(f"{run.mirror}/dataset.tar.gz", run.cache))
        data = loaded[0]
        first = number * BATCH_SIZE % len(data.labels)
        train_on(data.images[first : first + BATCH_SIZE], data.labels[first : first + BATCH_SIZE])

    run.each_step(step)
    run.require("data", flatten([loaded[0].images, loaded[0].labels]), within=0)


perform(train)
