"""SpecAugment for features with deltas. ESPnet's own takes the deltas for further frequencies."""

import torch
from espnet2.asr.specaug.abs_specaug import AbsSpecAug
from torch.nn import functional

from cogspeech.base.compute import length_mask


def _spans(sizes: torch.Tensor, widest: torch.Tensor, count: int, width: int) -> torch.Tensor:
    """For each row, `count` random spans within its size, as a mask of shape (rows, count, width)."""
    spans = torch.rand(len(sizes), count, 1, device=sizes.device) * widest[:, None, None]
    starts = torch.rand_like(spans) * (sizes[:, None, None] - spans)
    steps = torch.arange(width, device=sizes.device)
    return (steps >= starts) & (steps < starts + spans)


class DeltaSpecAug(AbsSpecAug):
    """Warps and masks each of the `in_channel` blocks alike. Masked values become the utterance's mean."""

    def __init__(
        self,
        in_channel: int = 3,
        time_stretch: float = 0.0,
        freq_warp: float = 0.0,
        num_freq_mask: int = 2,
        freq_mask_width: int = 8,
        time_masks_per_second: float = 1.0,
        time_mask_width: int = 10,
    ) -> None:
        super().__init__()
        self.in_channel, self.time_stretch, self.freq_warp = in_channel, time_stretch, freq_warp
        self.num_freq_mask, self.freq_mask_width = num_freq_mask, freq_mask_width
        self.time_masks_per_second, self.time_mask_width = time_masks_per_second, time_mask_width

    def _stretch(self, frames: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        width = frames.shape[1]
        stretched = max(1, round(width * (1 + self.time_stretch * (2 * torch.rand(()).item() - 1))))
        # To a few widths only: the CPU kernels are compiled anew for each shape.
        step = 1 << max(0, stretched.bit_length() - 5)
        stretched = -(-stretched // step) * step
        source = ((torch.arange(stretched, device=frames.device) + 0.5) * width / stretched).long()
        return frames[:, source], (source < lengths[:, None]).sum(dim=1).clamp(min=1)

    def _frequency_map(self, batch: int, bins: int, device: torch.device) -> torch.Tensor:
        """A matrix for each utterance that moves the bins by a smooth random amount, as another vocal tract would."""
        shifts = self.freq_warp * (2 * torch.rand(batch, 1, 1, device=device) - 1)
        shifts = shifts + self.freq_warp / 2 * (2 * torch.rand(batch, 1, 4, device=device) - 1)
        steps = torch.arange(bins, device=device)
        source = (steps + functional.interpolate(shifts, bins, mode="linear", align_corners=True)).clamp(0, bins - 1)
        return (1 - (source - steps[:, None]).abs()).clamp(min=0)

    def forward(self, frames: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        if self.time_stretch:
            frames, lengths = self._stretch(frames, lengths)
        batch, width, size = frames.shape
        bins = size // self.in_channel
        real = length_mask(lengths, width)
        mean = (frames * real[:, :, None]).sum(dim=1, keepdim=True) / lengths[:, None, None]
        ones = torch.ones_like(lengths)
        masked_bins = _spans(bins * ones, self.freq_mask_width * ones, self.num_freq_mask, bins).any(dim=1)
        mapping = self._frequency_map(batch, bins, frames.device) * ~masked_bins[:, None]
        with torch.autocast(frames.device.type, enabled=False):
            varied = ((frames - mean).view(batch, -1, bins) @ mapping).view_as(frames)
        count = round(self.time_masks_per_second * width / 100)
        masked_steps = _spans(lengths, (lengths // 5).clamp(max=self.time_mask_width), count, width).any(dim=1)
        return (varied * ~masked_steps[:, :, None] + mean) * real[:, :, None], lengths
