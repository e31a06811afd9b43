"""Make the Banking77 files that `sslcore.datasets.banking77` reads.

    pip install onnxruntime "tokenizers<1" huggingface_hub
    python tools/embed_banking77.py test.csv

test.csv is banking_data/test.csv of github.com/PolyAI-LDN/task-specific-datasets. The model, about
90 MB, is downloaded from Hugging Face. Neither the book nor the tests run this script.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

MODEL = "Xenova/all-MiniLM-L6-v2"  # sentence-transformers/all-MiniLM-L6-v2, exported to ONNX
FOLDER = Path(__file__).parents[1] / "sslcore" / "datasets"


def embed(texts: list[str]) -> np.ndarray:
    """Return the mean of the model's vectors for each text's tokens, (n, 384)."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    model = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    vectors = []
    for text in texts:
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vectors.append(model.run(None, inputs)[0][0].mean(axis=0))
    return np.array(vectors)


def main() -> None:
    parser = argparse.ArgumentParser(description="Embed the Banking77 questions.")
    parser.add_argument("questions", type=Path, help="a CSV file with columns text and category")
    parser.add_argument("--folder", type=Path, default=FOLDER, help="where to write")
    options = parser.parse_args()
    table = pd.read_csv(options.questions)
    vectors = embed(table["text"].tolist())
    # Only a vector's direction is used, so each is scaled to fill one byte a number.
    rounded = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True))
    np.savez_compressed(options.folder / "banking77.npz", embeddings=rounded.astype(np.int8))
    table.to_csv(options.folder / "banking77.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
