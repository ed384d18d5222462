"""Whether a search over masked embeddings still finds the right customer: python -m benchmark.embeddings

Tickets and queries go through a real proxy to a local provider that runs all-MiniLM-L6-v2, which is downloaded once.
Needs the ner extra.
"""

import random
import tempfile
from pathlib import Path

import httpx
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from tests.support import samples, scripted

MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX form
CUSTOMERS = 300
TOPICS = ["cannot sign in", "was charged twice", "asks for a refund", "reports a late parcel", "wants a new invoice"]


class Embedder:
    def __init__(self):
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
        self._session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))

    def __call__(self, seen):
        return {"data": [{"embedding": self._vector(text).tolist()} for text in seen.body["input"]]}

    def _vector(self, text):
        encoded = self._tokenizer.encode(text)
        ids = np.array([encoded.ids[: sum(encoded.attention_mask)]])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


def share_found(url, tickets, queries):
    def embed(texts):
        reply = httpx.post(f"{url}/v1/embeddings", json={"model": "m", "input": texts}, timeout=120, trust_env=False)
        return np.array([entry["embedding"] for entry in reply.json()["data"]])

    nearest = (embed(queries) @ embed(tickets).T).argmax(axis=1)
    return 100 * (nearest == np.arange(len(queries))).mean()


def main():
    rng, provider = random.Random(1), scripted.Provider()
    provider.script = Embedder()
    addresses = list(dict.fromkeys(samples.VALUES["EMAIL"](rng) for _ in range(CUSTOMERS)))
    tickets = [f"Customer {address} {rng.choice(TOPICS)}." for address in addresses]
    queries = [f"tickets from {address}" for address in addresses]
    with tempfile.TemporaryDirectory() as home, scripted.Process(Path(home), upstream=f"{provider.url}/v1") as proxy:
        for name, url in (("unmasked", provider.url), ("masked", proxy.url)):
            print(f"{name}: the right one of {len(addresses)} comes first in {share_found(url, tickets, queries):.1f}%")


if __name__ == "__main__":
    main()
