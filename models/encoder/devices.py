"""Choose where torch computes."""

import re

import torch

from models.errors import ModelError


def torch_device(name: str) -> torch.device:
    """Take `cpu`, `cuda`, `cuda:N`, or `auto` for a GPU if there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:\d)?", name):
        raise ModelError(f"`{name}` is no device; write auto, cpu, cuda or cuda:N.")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise ModelError(f"torch finds no GPU `{name}` on this machine; use the device `cpu`.")
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for every shape of batch
    return device
