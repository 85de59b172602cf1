"""The optimisation loop that every stage shares: schedule, progress and checkpoints."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

Progress = Callable[[str, int, int, float | None], None]
"""Called with the stage, the steps done, the steps in all, and the recent loss."""

Loss = Callable[[int, np.random.Generator], Tensor]

_STEPS_A_READING = 10  # reading the loss waits for the GPU, which could be running ahead


@dataclass(frozen=True)
class Trainer:
    """Runs stages on one device, keeping checkpoints in `folder`.

    A step's randomness depends only on the seed, the stage and the step, so a resumed run ends
    with the weights of an unbroken one, and a finished stage is simply loaded.
    """

    folder: Path
    device: torch.device
    seed: int
    progress: Progress
    checkpoint_seconds: float = 60

    def generator(self, stage: str, step: int = 0) -> np.random.Generator:
        """Give the generator for a step, and seed torch from it."""
        rng = np.random.default_rng([self.seed, crc32(stage.encode()), step])
        torch.manual_seed(int(rng.integers(2**31)))
        return rng

    def autocast(self) -> torch.autocast:
        """Compute in bfloat16 where the hardware has it."""
        if self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        return torch.autocast(self.device.type, torch.bfloat16, enabled=native)

    def fit(
        self, stage: str, parts: Sequence[tuple[nn.Module, float]], steps: int, loss: Loss
    ) -> None:
        """Minimise `loss` over the parts, each at its own peak rate."""
        model = nn.ModuleList(part for part, _ in parts).to(self.device).train()
        frozen = [
            p for part, rate in parts if not rate for p in part.parameters() if p.requires_grad
        ]
        for parameter in frozen:
            parameter.requires_grad = False
        groups = [{"params": list(part.parameters()), "peak": rate} for part, rate in parts]
        optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
        path, done = self.folder / f"{stage}.pt", 0
        if path.exists():
            saved = torch.load(path, map_location=self.device, weights_only=True)
            model.load_state_dict(saved["model"])
            done = saved["done"]
            if done < steps:
                optimiser.load_state_dict(saved["optimiser"])
        self.progress(stage, done, steps, None)
        saved_at, recent = time.monotonic(), None
        for step in range(done, steps):
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min((step + 1) / (0.06 * steps), 1 - step / steps)
            with self.autocast():
                value = loss(step, self.generator(stage, step))
            optimiser.zero_grad()
            value.backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            last = step + 1 == steps
            if last or time.monotonic() - saved_at >= self.checkpoint_seconds:
                state = None if last else optimiser.state_dict()
                partial = path.with_suffix(".partial")
                torch.save(
                    {"model": model.state_dict(), "optimiser": state, "done": step + 1}, partial
                )
                partial.replace(path)
                saved_at = time.monotonic()
            if recent is None or last or step % _STEPS_A_READING == 0:
                recent = value.item() if recent is None else 0.8 * recent + 0.2 * value.item()
            self.progress(stage, step + 1, steps, recent)
        for parameter in frozen:
            parameter.requires_grad = True
        model.eval()

    def rows(self, name: str, count: int, batch: int, step: int) -> list[int]:
        """Give a step's share of `count` rows, reshuffled at each pass over them."""
        batch = min(batch, count)
        epoch, place = divmod(step, count // batch)
        order = np.random.default_rng([self.seed, crc32(name.encode()), epoch]).permutation(count)
        return [int(row) for row in order[place * batch : (place + 1) * batch]]


def steps_for(epochs: float, count: int, batch: int) -> int:
    """Give the steps in `epochs` passes over `count` rows."""
    return max(1, round(epochs * max(1, count // batch)))
