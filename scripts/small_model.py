"""Build a GGUF file of a small chat model from its published weights: `python scripts/small_model.py OUTPUT`.

conda-forge's llama.cpp comes without a converter, and llama.cpp's own needs torch. This needs only the `gguf` and
`huggingface_hub` packages, and knows only what this one model needs.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"

# The model's own template knows nothing of tools. llama.cpp learns the syntax of a call from this one, and it renders
# only a turn's first call: if it allowed several, the model would repeat its call until the token limit.
CHAT_TEMPLATE = r"""
{%- if tools %}
    {{- '<|im_start|>system\nTo use a tool, answer <tool_call>\n{"name": NAME, "arguments": OBJECT}\n</tool_call>\n' }}
    {{- 'Tools: ' + (tools | tojson) + '<|im_end|>\n' }}
{%- endif %}
{%- for message in messages %}
    {{- '<|im_start|>' + ('user' if message.role == 'tool' else message.role) + '\n' + (message.content or '') }}
    {%- for call in (message.tool_calls or [])[:1] %}
        {{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' }}
        {{- (call.function.arguments | tojson) + '}\n</tool_call>' }}
    {%- endfor %}
    {{- '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}
    {{- '<|im_start|>assistant\n' }}
{%- endif %}
""".strip()


def download(name: str) -> bytes:
    return Path(hf_hub_download(REPOSITORY, name)).read_bytes()


def write_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def write_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(CHAT_TEMPLATE)


def read_tensors(safetensors: bytes) -> Iterator[tuple[str, np.ndarray]]:
    """The file is a length, a JSON index of that length, then the data. The weights are bfloat16, which numpy lacks."""
    data_start = 8 + int.from_bytes(safetensors[:8], "little")
    index = json.loads(safetensors[8:data_start])
    index.pop("__metadata__", None)
    for name, entry in index.items():
        start, end = entry["data_offsets"]
        upper_halves = np.frombuffer(safetensors[data_start + start : data_start + end], "<u2")
        yield name, (upper_halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])


def interleave_rotary_rows(weights: np.ndarray, head_size: int) -> np.ndarray:
    """Hugging Face rotates row i of a head with row i + head_size / 2. llama.cpp rotates neighbouring rows."""
    return weights.reshape(-1, 2, head_size // 2, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def write_tensors(writer: gguf.GGUFWriter, config: dict[str, Any], safetensors: bytes) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in read_tensors(safetensors):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = interleave_rotary_rows(weights, config["hidden_size"] // config["num_attention_heads"])
        precision = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weights, precision), raw_dtype=precision)


def build(output: Path) -> None:
    config = json.loads(download("config.json"))
    unfinished = output.with_suffix(".partial")
    writer = gguf.GGUFWriter(unfinished, "llama")
    write_architecture(writer, config)
    write_tokenizer(writer, config, json.loads(download("tokenizer.json")))
    write_tensors(writer, config, download("model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.replace(output)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
