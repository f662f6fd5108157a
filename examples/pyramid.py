"""Two levels of a Laplacian pyramid: a half-size image, and the detail that it lacks."""

from blur import blur

from rasterloom.kernel import downsample, kernel, u8, upsample


@kernel
def pyramid(image: u8):
    coarse = downsample(blur(image))
    return {"coarse": coarse, "detail": image - blur(upsample(coarse))}
