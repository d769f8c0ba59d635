"""Convert a SmolLM2 or SmolLM3 checkpoint to an 8-bit GGUF file, without PyTorch.

Usage: smollm_to_gguf.py CHECKPOINT_DIR OUTPUT.gguf    (needs: pip install gguf)
"""
import json
import sys
from pathlib import Path

import gguf
import numpy as np

# For each model_type, llama.cpp's names for the architecture and for the way that text is split before it is encoded.
FAMILIES = {"llama": ("llama", "smollm"), "smollm3": ("smollm3", "smaug-bpe")}


def tensors(folder):
    """Yield each tensor of a checkpoint as float32."""
    for path in sorted(folder.glob("*.safetensors")):
        yield from tensors_in(path)


def tensors_in(path):
    raw = np.memmap(path, dtype=np.uint8, mode="r")
    start = 8 + int(raw[:8].view("<u8")[0])
    index = json.loads(bytes(raw[8:start]))
    index.pop("__metadata__", None)
    for name, entry in index.items():
        assert entry["dtype"] == "BF16", f"{name} is {entry['dtype']}, not BF16"
        low, high = entry["data_offsets"]
        # A bfloat16 is the upper half of a float32.
        widened = np.array(raw[start + low:start + high]).view("<u2").astype("<u4") << 16
        yield name, widened.view("<f4").reshape(entry["shape"])


def interleave(weights, heads):
    """llama.cpp rotates neighbouring rows of a head; the checkpoint pairs its two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_shape(out, config):
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])


def add_vocabulary(out, folder, splitting):
    tokenizer = json.loads((folder / "tokenizer.json").read_text("utf-8"))
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    ids = tokenizer["model"]["vocab"] | added
    kinds = dict.fromkeys(added, gguf.TokenType.USER_DEFINED) | dict.fromkeys(special, gguf.TokenType.CONTROL)
    tokens = sorted(ids, key=ids.get)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre(splitting)
    out.add_token_list(tokens)
    out.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    out.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)


def add_weights(out, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in tensors(folder):
        if name.endswith("q_proj.weight"):
            weights = interleave(weights, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weights = interleave(weights, config["num_key_value_heads"])
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        out.add_tensor(names.get_name(name, try_suffixes=(".weight",)), gguf.quantize(weights, kind), raw_dtype=kind)


def convert(folder, target):
    config = json.loads((folder / "config.json").read_text("utf-8"))
    architecture, splitting = FAMILIES[config["model_type"]]
    out = gguf.GGUFWriter(target, architecture)
    add_shape(out, config)
    add_vocabulary(out, folder, splitting)
    add_weights(out, folder, config)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), sys.argv[2])
