"""Turning Whisper's weights, as its publisher gives them, into the eight-bit form that the recogniser runs."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

_TIME_STEP = 0.02  # seconds between two of Whisper's time tokens


class _Weights:
    """Fills the parts of a CTranslate2 model from the tensors of a file, by their names there."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._names = set(file.keys())

    def tensor(self, name: str) -> NDArray[np.floating]:
        return np.asarray(self._file.get_tensor(f"model.{name}"))

    def linear(self, part: Any, *names: str) -> None:
        """Fills one layer from several that are stacked. Whisper's keys have no bias, which is one of zeros."""
        weights = [self.tensor(f"{name}.weight") for name in names]
        biases = []
        for name, weight in zip(names, weights, strict=True):
            has_bias = f"model.{name}.bias" in self._names
            biases.append(self.tensor(f"{name}.bias") if has_bias else np.zeros(len(weight), weight.dtype))
        part.weight = np.concatenate(weights)
        part.bias = np.concatenate(biases)

    def norm(self, part: Any, name: str) -> None:
        part.gamma = self.tensor(f"{name}.weight")
        part.beta = self.tensor(f"{name}.bias")

    def stack(self, part: Any, name: str) -> None:
        """Fills what the encoder and the decoder both have."""
        part.position_encodings.encodings = self.tensor(f"{name}.embed_positions.weight")
        self.norm(part.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(part.layer):
            own = f"{name}.layers.{number}"
            self.norm(layer.self_attention.layer_norm, f"{own}.self_attn_layer_norm")
            self.linear(layer.self_attention.linear[0], *(f"{own}.self_attn.{each}_proj" for each in "qkv"))
            self.linear(layer.self_attention.linear[1], f"{own}.self_attn.out_proj")
            self.norm(layer.ffn.layer_norm, f"{own}.final_layer_norm")
            self.linear(layer.ffn.linear_0, f"{own}.fc1")
            self.linear(layer.ffn.linear_1, f"{own}.fc2")


def convert(published: Path, target: Path) -> None:
    """Writes the model in one folder into another, which exists."""
    config = json.loads((published / "config.json").read_bytes())
    generation = json.loads((published / "generation_config.json").read_bytes())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    with safe_open(published / "model.safetensors", "numpy") as file:
        weights = _Weights(file)
        weights.linear(spec.encoder.conv1, "encoder.conv1")
        weights.linear(spec.encoder.conv2, "encoder.conv2")
        weights.stack(spec.encoder, "encoder")
        weights.stack(spec.decoder, "decoder")
        for number, layer in enumerate(spec.decoder.layer):
            own = f"decoder.layers.{number}.encoder_attn"
            weights.norm(layer.attention.layer_norm, f"{own}_layer_norm")
            weights.linear(layer.attention.linear[0], f"{own}.q_proj")
            weights.linear(layer.attention.linear[1], f"{own}.k_proj", f"{own}.v_proj")
            weights.linear(layer.attention.linear[2], f"{own}.out_proj")
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights.tensor("decoder.embed_tokens.weight")

    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    numbers = Tokenizer.from_file(str(published / "tokenizer.json")).get_vocab()
    tokens = sorted(numbers, key=numbers.__getitem__)
    times = [f"<|{step * _TIME_STEP:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary([*tokens, *times])
    spec.validate()
    spec.optimize(quantization="int8_float32")
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(published / name, target / name)
