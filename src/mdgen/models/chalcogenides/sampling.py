"""Class-neighbour batch sampling: a batch holds the classes that the network confuses."""

from collections.abc import Callable, Iterator

import numpy as np

from mdgen.constants import Floats, Integers

BATCH_SIZE = 64
CLASSES_PER_BATCH = 16


def neighbour_batches(
    labels: Integers,
    embed: Callable[[Integers], Floats],
    random: np.random.Generator,
    size_exponent: float,
) -> Iterator[Integers]:
    """Yield batches of row numbers without end.

    A class is a combination of labels, missing ones included. Each round embeds one random glass
    of every class with the network as it then is. Every class in turn is the anchor of a batch
    that it shares with its nearest classes.

    Parameters
    ----------
    labels
        Shape (glasses, properties).
    embed
        From row numbers to embeddings, shape (rows, width).
    size_exponent
        A class's share of a batch goes as its size to this power. The paper's is 0, which shows a
        lone odd glass as often as the hundreds that have only a Tg.
    """
    _, classes, sizes = np.unique(labels, axis=0, return_inverse=True, return_counts=True)
    by_class, starts = np.argsort(classes, kind="stable"), np.cumsum(sizes) - sizes

    def draw(wanted: Integers) -> Integers:
        return by_class[starts[wanted] + random.integers(sizes[wanted])]

    # The middles of equal steps, so that equal shares get equal numbers of seats.
    seats = (np.arange(BATCH_SIZE) + 0.5) / BATCH_SIZE
    while True:
        points = embed(draw(np.arange(len(sizes))))
        distances = np.linalg.norm(points[:, None] - points, axis=2)
        np.fill_diagonal(distances, -1)
        for anchor in random.permutation(len(sizes)):
            near = np.argsort(distances[anchor])[:CLASSES_PER_BATCH]
            shares = np.cumsum(sizes[near].astype(float) ** size_exponent)
            yield draw(near[np.searchsorted(shares / shares[-1], seats)])


def shuffled_batches(glasses: int, random: np.random.Generator) -> Iterator[Integers]:
    """Ordinary batches without end: each epoch shows every glass once."""
    while True:
        yield from np.array_split(random.permutation(glasses), -(-glasses // BATCH_SIZE))
