"""Write a trained network as a model folder, with its fused int8 ONNX graph."""

import logging
import warnings
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model
from tokenizers import Tokenizer

from models.encoder.folder import Manifest, ModelFolder
from models.encoder.network import Network


def export(
    network: Network,
    tokenizer: Tokenizer,
    centre: Sequence[float],
    folder: ModelFolder,
    sharpness: float = 1,
) -> Manifest:
    """Write every file. The manifest comes last, so a half-written folder is refused."""
    folder.manifest.unlink(missing_ok=True)
    network.save(folder)
    tokenizer.save(str(folder.tokenizer), pretty=False)
    # The graph is made from the saved half-precision weights, so both backends share them.
    saved = Network.load(folder, network.shape)
    _write_graph(saved, folder.graph)
    rounded = [round(value, 5) for value in centre]
    manifest = Manifest(
        version=sha256(folder.weights.read_bytes() + repr(rounded).encode()).hexdigest()[:12],
        shape=network.shape,
        transitions=saved.sentiment.transitions.tolist(),
        centre=rounded,
        sharpness=sharpness,
    )
    folder.manifest.write_text(manifest.model_dump_json() + "\n", encoding="utf-8")
    return manifest


def _write_graph(network: Network, path: Path) -> None:
    config = network.bert.config
    network.bert.set_attn_implementation("eager")  # the form that ONNX Runtime knows how to fuse
    example = torch.ones((2, 5), dtype=torch.long), torch.tensor([[1, 4, 0], [4, 9, 1], [0, 10, 2]])
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        plain = str(Path(scratch, "plain.onnx"))
        torch.onnx.export(
            network,
            example,
            plain,
            input_names=["ids", "nodes"],
            output_names=["vector", "emissions"],
            dynamic_axes={"ids": [0, 1], "nodes": [0], "emissions": [0]},
            opset_version=17,
            dynamo=False,  # the tracer keeps each GRU as one operator, of any length
        )
        logging.disable(logging.WARNING)  # the quantiser advises through the root logger
        try:
            heads, width = config.num_attention_heads, config.hidden_size
            fusions = FusionOptions("bert")
            fusions.enable_skip_layer_norm = False  # the plain operator is several times as fast
            fused = optimize_model(plain, "bert", heads, width, fusions, opt_level=1)
            quantize_dynamic(
                fused.model,
                path,
                op_types_to_quantize=["MatMul", "Attention", "Gather", "EmbedLayerNormalization"],
                per_channel=True,
                reduce_range=True,  # without it, processors that lack VNNI saturate
                weight_type=QuantType.QInt8,
                extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
            )
        finally:
            logging.disable(logging.NOTSET)
