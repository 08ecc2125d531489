"""Turns a Llama-shaped model from Hugging Face into a 4-bit GGUF file, with numpy alone."""

import json
import os
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download


def cached_gguf(repository):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wuu-jupyter"
    path = cache / f"{repository.replace('/', '--')}-q4_0.gguf"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}")
        convert(repository, unfinished)
        unfinished.replace(path)
    return path


def convert(repository, path):
    def load(name):
        return json.loads(Path(hf_hub_download(repository, name)).read_bytes())

    config = load("config.json")
    writer = gguf.GGUFWriter(path, "llama")
    describe_network(writer, config)
    describe_tokenizer(writer, config, load("tokenizer.json"))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in read_tensors(hf_hub_download(repository, "model.safetensors")):
        if "q_proj" in name or "k_proj" in name:
            # Hugging Face rotates a head's two halves together; ggml rotates neighbouring rows.
            heads = config["num_attention_heads" if "q_proj" in name else "num_key_value_heads"]
            halves = weights.reshape(heads, 2, -1, weights.shape[-1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        precision = "F32" if weights.ndim == 1 else "Q8_0" if "embed" in name else "Q4_0"
        kind = gguf.GGMLQuantizationType[precision]
        writer.add_tensor(
            names.get_name(name, try_suffixes=[".weight"]),
            gguf.quantize(weights, kind),
            raw_dtype=kind,
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def describe_network(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def describe_tokenizer(writer, config, tokenizer):
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def read_tensors(path):
    """numpy has no bfloat16, which is the upper half of a float32."""
    file = np.memmap(path, np.uint8, "r")
    start = 8 + int.from_bytes(file[:8], "little")
    for name, entry in json.loads(file[8:start].tobytes()).items():
        if name != "__metadata__":
            assert entry["dtype"] == "BF16", f"{name} is stored as {entry['dtype']}"
            first, last = entry["data_offsets"]
            upper = np.asarray(file[start + first : start + last]).view(np.uint16)
            yield name, (upper.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
