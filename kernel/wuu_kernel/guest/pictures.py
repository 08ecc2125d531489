"""Pictures as images that every model takes."""

import io

from wuu_kernel.records.content import Image

MAX_SIDE = 1568
MAX_BYTES = 1_500_000
MAX_PIXELS = 64_000_000

# Not all that Pillow knows: for some, such as EPS, it starts other programs.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")


def picture_of(data: bytes) -> Image | None:
    """The picture, upright and scaled down, or None if these bytes are not one that can be read."""
    from PIL import Image as pillow
    from PIL import ImageOps

    try:
        with pillow.open(io.BytesIO(data), formats=_FORMATS) as opened:
            opened.draft(None, (MAX_SIDE, MAX_SIDE))
            if opened.width * opened.height > MAX_PIXELS:
                return None
            picture = ImageOps.exif_transpose(opened)
            if picture.mode.startswith(("I", "F")):
                picture = picture.convert("F")
                low, high = map(float, picture.getextrema())  # type: ignore[arg-type]
                # Converting would clip deep samples to white, so spread them over 8 bits first.
                picture = picture.point(lambda value: (value - low) * (255 / (high - low or 1)))
            picture = picture.convert("RGBA")
    except (OSError, ValueError, TypeError, SyntaxError, pillow.DecompressionBombError):
        return None
    picture.thumbnail((MAX_SIDE, MAX_SIDE))
    # Providers put black behind transparency, which hides a plot's black labels.
    flat = pillow.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture)
    flat.save(png := io.BytesIO(), "PNG")
    if png.tell() <= MAX_BYTES:
        return Image(png.getvalue())
    flat.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return Image(jpeg.getvalue(), "image/jpeg")
