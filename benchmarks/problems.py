"""What the benchmarks share. A problem is (X, y, truth), where y is -1 on the hidden rows."""

import gzip
import os
from pathlib import Path

import numpy as np

from sslcore import datasets

# Debian's dataset-fashion-mnist installs the files here.
FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))


def hidden(X, truth, per_class=10):
    """Make a problem by hiding all but a few labels."""
    return X, datasets.hide_labels(truth, per_class), truth


def moons(n, seed=0):
    return hidden(*datasets.moons(n, seed=seed))


def fashion_mnist(parts=("train", "t10k")):
    """Return the pixels, (n, 784) bytes, and the classes."""

    def read(kind, header):
        files = [FASHION / f"{part}-{kind}-ubyte.gz" for part in parts]
        content = b"".join(gzip.decompress(file.read_bytes())[header:] for file in files)
        return np.frombuffer(content, np.uint8)

    return read("images-idx3", 16).reshape(-1, 784), read("labels-idx1", 8).astype(int)


def fitting(model):
    """The `run` of `harness.measure` that fits `model` and returns a class for every row."""
    return lambda problem: model.fit(*problem[:2]).transduction_


def predict(model_and_rows):
    """The `run` for a `setup` that returns a fitted model and new rows."""
    return model_and_rows[0].predict(model_and_rows[1])


def accuracy(problem, answer):
    """The `score`: the share of the hidden rows that are right."""
    _, y, truth = problem
    return np.mean((answer == truth)[y == -1])
