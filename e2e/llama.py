"""A real llama.cpp server, with a tiny model whose weights are random."""

from __future__ import annotations

import itertools
import re
import string
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gguf
import numpy as np

HERE = Path(__file__).parent
WIDTH = 32


def write_model(path: Path) -> None:
    """Its tokens are bytes, characters and pairs of letters, and it writes only the pairs."""
    letters = "▁" + string.ascii_lowercase
    pairs = ["".join(pair) for pair in itertools.product(letters, repeat=2)]
    vocabulary = [
        ("<unk>", gguf.TokenType.UNKNOWN),
        *((token, gguf.TokenType.CONTROL) for token in ["<s>", "</s>"]),
        *((f"<0x{byte:02X}>", gguf.TokenType.BYTE) for byte in range(256)),
        *((token, gguf.TokenType.NORMAL) for token in [*letters, *pairs]),
    ]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(32768)
    writer.add_block_count(1)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list([token for token, _ in vocabulary])
    writer.add_token_types([kind for _, kind in vocabulary])
    writer.add_chat_template((HERE / "alternating.jinja").read_text())

    random = np.random.default_rng(0)
    tensors = {"token_embd": random.normal(size=(len(vocabulary), WIDTH))}
    tensors["output"] = random.normal(size=(len(vocabulary), WIDTH))
    tensors["output"][: -len(pairs)] = 0
    for name in ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]:
        tensors[name] = np.ones(WIDTH)
    for name in ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]:
        tensors[f"blk.0.{name}"] = random.normal(scale=0.1, size=(WIDTH, WIDTH))
    for name, tensor in tensors.items():
        writer.add_tensor(f"{name}.weight", tensor.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def serve(folder: Path, context: int) -> Iterator[str]:
    """Runs `llama-server` with a context of this many tokens, and gives its URL."""
    model = folder / "tiny.gguf"
    write_model(model)
    program = HERE.parent / "target/llama/bin/llama-server"
    flags = f"--host 127.0.0.1 --port 0 --ctx-size {context} --parallel 1 --threads 1 --temp 0"
    with subprocess.Popen(
        [program, "--model", model, "--jinja", "--verbose", *flags.split()],
        env={"HOME": str(folder)},
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            assert process.stderr
            found = (re.search(r"server is listening on (\S+)", line) for line in process.stderr)
            url = next(filter(None, found))[1]
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield url
        finally:
            process.kill()
