"""Bilinear demosaicing of a Bayer image whose first row is red, green, red, green."""

from rasterloom.kernel import coordinates, kernel, stack, u8, where, window


@kernel
def demosaic(raw: u8) -> u8[3]:
    y, x = coordinates()
    w = window(raw, 3, border="mirror")  # A mirror keeps the colours' pattern.
    beside, upright = w[1, ::2].sum() / 2, w[::2, 1].sum() / 2
    diagonal, cross = w[::2, ::2].sum() / 4, (beside + upright) / 2
    red_row = where(x & 1, stack([beside, raw, upright]), stack([raw, cross, diagonal]))
    blue_row = where(x & 1, stack([diagonal, cross, raw]), stack([upright, raw, beside]))
    return where(y & 1, blue_row, red_row).round()
