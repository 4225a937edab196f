"""Lab 12 with its four cures, eager or with all but the histogram's count compiled as one graph."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from peer import Images, Run, flatten, named_weights, perform

WIDTH = 32
BINS = 256
RATE = 0.2

Photos = tuple[Tensor, Tensor, Tensor]  # Images, photographers and labels.


class Model(nn.Module):
    def __init__(self, photographers: int, classes: int) -> None:
        super().__init__()
        self.habits = nn.Parameter(torch.empty(photographers, WIDTH).uniform_(-0.1, 0.1))
        self.vision = nn.Sequential(nn.Flatten())
        for wide in 3 * 8 * 8, WIDTH, WIDTH:
            self.vision.extend([nn.Linear(wide, WIDTH), nn.SiLU()])
        self.head = nn.Linear(WIDTH, classes)

    def forward(self, images: Tensor, habits: Tensor) -> Tensor:
        logits: Tensor = self.head(self.vision(images) + habits)
        return logits


def make_collection(run: Run, data: Images, size: int) -> Photos:
    indices = torch.randint(len(data.labels), (size,))
    photographers = torch.rand(size).pow(8) * (run.knobs["photographers"] - 1)
    return data.images[indices], photographers.long(), data.labels[indices]


class Pipeline:
    def __init__(self, model: Model, collection: Photos, held_out: Photos) -> None:
        self.model, self.collection, self.held_out = model, collection, held_out
        self.optimizer = torch.optim.SGD(model.parameters(), RATE)
        self.dense = {name: each.detach() for name, each in model.named_parameters()}
        self.table = self.dense.pop("habits")

    def load(self, indices: Tensor) -> Photos:
        images, photographers, labels = (each.index_select(0, indices) for each in self.collection)
        return images / 127.5 - 1, photographers, labels

    def learn(self, images: Tensor, photographers: Tensor, labels: Tensor) -> None:
        habits = F.embedding(photographers, self.model.habits, sparse=True)
        self.optimizer.zero_grad()
        F.cross_entropy(self.model(images, habits), labels).backward()
        self.optimizer.step()

    def learn_in_graph(self, images: Tensor, photographers: Tensor, labels: Tensor) -> None:
        """torch.compile takes no sparse gradient, so this updates the rows itself."""

        def loss(dense: dict[str, Tensor], rows: Tensor) -> Tensor:
            logits = torch.func.functional_call(self.model, dense, (images, rows))
            return F.cross_entropy(logits, labels)

        gradients, of_rows = torch.func.grad(loss, (0, 1))(self.dense, self.table[photographers])
        for name, gradient in gradients.items():
            self.dense[name].sub_(gradient, alpha=RATE)
        self.table.index_put_((photographers,), -RATE * of_rows, accumulate=True)

    @torch.no_grad()
    def validate(self) -> Tensor:
        images, photographers, _ = self.held_out
        logits: Tensor = self.model(images, self.table.index_select(0, photographers))
        return logits

    @torch.no_grad()
    def places(self) -> Tensor:
        weights = torch.cat([each.view(-1) for each in self.model.vision.parameters()])
        return ((weights + 0.125) * 4 * BINS).clamp(0, BINS - 1).long()

    def eager_step(self, indices: Tensor) -> tuple[Tensor, Tensor]:
        self.learn(*self.load(indices))
        return self.validate(), self.places()

    @torch.no_grad()
    def graph_step(self, indices: Tensor) -> tuple[Tensor, Tensor]:
        self.learn_in_graph(*self.load(indices))
        return self.validate(), self.places()


def train(run: Run) -> None:
    data = run.data()
    run.seed()
    collection = make_collection(run, data, run.knobs["photos"])
    images, photographers, labels = make_collection(run, data, run.knobs["held_out"])
    order = torch.randint(run.knobs["photos"], (run.steps, run.knobs["batch_size"])).unbind()
    model = Model(run.knobs["photographers"], data.classes)
    pipeline = Pipeline(model, collection, (images / 127.5 - 1, photographers, labels))
    initial = named_weights(model)

    take_step = pipeline.eager_step
    if run.style == "compiled":
        take_step = torch.compile(
            pipeline.graph_step, fullgraph=True, options={"cpp_wrapper": True}
        )
        state = copy.deepcopy(model.state_dict())
        take_step(order[0])  # Compiling is not counted.
        model.load_state_dict(state)
    all_logits: list[Tensor] = []
    histograms: list[Tensor] = []

    def step(number: int) -> None:
        logits, places = take_step(order[number])
        all_logits.append(logits)
        histograms.append(places.bincount(minlength=BINS))

    run.each_step(step)
    run.require_updates(model, initial)
    run.require("held-out logits", flatten(all_logits), within=1e-4)
    run.require("histograms", flatten(histograms), within=0.01)


perform(train)
