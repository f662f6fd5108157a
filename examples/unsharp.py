"""An unsharp mask whose strength is a register. It calls the blur kernel beside it."""

from blur import blur

from rasterloom.kernel import Fixed, kernel, saturate, u8

Gain = Fixed(8, 4, signed=False)


@kernel
def unsharp(image: u8, amount: Gain = 1.5) -> u8:
    return saturate(image + amount * (image - blur(image)), u8)
