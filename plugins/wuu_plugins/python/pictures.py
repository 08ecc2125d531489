"""Plots as images that every model takes."""

import base64
import io
from typing import Any

from wuu_kernel.sdk import Image

MAX_SIDE = 1568
MAX_BYTES = 1_500_000

_MEDIA_TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif")


def picture_of(data: dict[str, Any]) -> Image | None:
    """The image in a MIME bundle, if it has one that can be read."""
    encoded = next((data[kind] for kind in _MEDIA_TYPES if kind in data), None)
    if encoded is None:
        return None
    from PIL import Image as pillow

    try:
        with pillow.open(io.BytesIO(base64.b64decode(encoded))) as opened:
            picture = opened.convert("RGBA")
    except (OSError, ValueError, TypeError, pillow.DecompressionBombError):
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
