"""Pictures, read from a file and written to one."""

import io
import os
import time
import warnings
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from PIL import Image, ImageOps

from aidex_cli.core import drafts
from aidex_cli.core.errors import BadInput
from aidex_cli.core.memory import private_folder
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.screen.boxes import Box
from aidex_cli.screen.shrink import shrunk

# Pillow reads more, but for some of the others it runs another program.
_READ = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF")
_WRITTEN = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_MAX_BYTES = 128 << 20
_MAX_PIXELS = 80_000_000
_JPEG_QUALITY = 85
# How many pictures the default folder keeps.
_KEPT = 50
# Models and MCP clients refuse larger images: the strictest take 2,000 pixels a side, or 1 MB as base64.
_MODEL_PIXELS = 2000
_MODEL_BYTES = 700_000


class Original(NamedTuple):
    bytes: int
    format: str | None


class Picture(NamedTuple):
    image: Image.Image
    # Where it was on the screen, in points, of which a dense display has fewer than pixels.
    box: Box
    title: str | None = None
    # The file that it was read from.
    original: Original | None = None

    def cropped(self, box: Box) -> "Picture":
        density = self.image.width / self.box.width
        left, top = box.x - self.box.x, box.y - self.box.y
        corners = left * density, top * density, (left + box.width) * density, (top + box.height) * density
        return self._replace(image=self.image.crop(corners), box=box)


def read(file: BinaryIO, name: str) -> Picture:
    """An image file as a viewer shows it: upright, its first frame, white where it is transparent."""
    data = file.read(_MAX_BYTES + 1)
    too_large = BadInput(
        f"{name} is over {_MAX_BYTES >> 20} MiB or {_MAX_PIXELS // 10**6} megapixels. Give a smaller image."
    )
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_READ) as opened:
            if len(data) > _MAX_BYTES or opened.width * opened.height > _MAX_PIXELS:
                raise too_large
            image = ImageOps.exif_transpose(opened)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise BadInput(f"{name} is damaged or not an image. Give one of {', '.join(_READ)}.") from None
    if image.mode.startswith("I;16"):  # Converting these would clip them, not scale them.
        image = image.convert("I").point(lambda level: level / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return Picture(image.convert("RGB"), Box(0, 0, *image.size), original=Original(len(data), opened.format))


def check_destination(path: str) -> None:
    """Refuse a bad --output before anybody waits for a delay or picks a region."""
    if os.path.isdir(path):
        return
    if os.path.splitext(path)[1].lower() not in ("", *_WRITTEN):
        raise BadInput(f"{path} is not named as an image. End it in {', '.join(_WRITTEN)}.")
    if not os.path.isdir(os.path.dirname(path)):
        raise BadInput(f"{os.path.dirname(path)} is not a folder. Create it, or leave out --output.")


def save(picture: Picture, scale: float, colors: int | None, output: str | None) -> Record:
    """Shrink it and write it: to a file, into a folder, or by default where only the user can read."""
    photo = picture.original and picture.original.format == "JPEG" and not colors
    suffix = ".jpg" if photo else ".png"
    path = output or private_folder("shots")
    if os.path.isdir(path):
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
        path = os.path.join(path, f"shot-{stamp}")
    if not os.path.splitext(path)[1]:
        path += suffix
    format = _WRITTEN[os.path.splitext(path)[1].lower()]
    image = shrunk(picture.image, scale, colors)
    data = _encoded(image, format)
    if picture.original:
        before = picture.original.bytes
    else:
        before = len(data if image is picture.image and format == "PNG" else _encoded(picture.image, "PNG"))
    if len(data) > before:
        warn("The result has more bytes than the original. For text, use --colors 16 or fewer, and PNG.")
    _write(path, data, 0o666 if output else drafts.PRIVATE)
    if not output:
        _prune(os.path.dirname(path))
    return {
        "path": path,
        "width": image.width,
        "height": image.height,
        "bytes": len(data),
        "original_width": picture.image.width,
        "original_height": picture.image.height,
        "original_bytes": before,
        "title": picture.title,
    }


def for_a_model(path: str) -> tuple[bytes, str]:
    """A saved picture and its media type, or a smaller copy if a model's client might refuse it."""
    with open(path, "rb") as file:
        data = file.read()
    with Image.open(io.BytesIO(data)) as saved:
        if len(data) <= _MODEL_BYTES and max(saved.size) <= _MODEL_PIXELS:
            return data, f"image/{saved.format}".lower()
        colors, whole = (16 if saved.mode == "P" and saved.getcolors(16) else None), saved.convert("RGB")
    scale = min(1, _MODEL_PIXELS / max(whole.size))
    while True:
        image = shrunk(whole, scale, colors)
        for format in ("PNG", "JPEG"):  # PNG keeps text sharp; a photograph fits only as JPEG.
            if len(data := _encoded(image, format)) <= _MODEL_BYTES:
                warn(
                    f"The image here is a {image.width}x{image.height} {format} copy, to fit a model's "
                    "limits; the file is whole. For full detail, take a part with --rect."
                )
                return data, f"image/{format}".lower()
        scale *= 0.75


def _encoded(image: Image.Image, format: str) -> bytes:
    data = io.BytesIO()
    if format == "JPEG":
        image.convert("RGB").save(data, format, quality=_JPEG_QUALITY, optimize=True)
    else:  # The hardest compression is quick for few colours, and slow for all of them.
        image.save(data, format, optimize=image.mode != "RGB")
    return data.getvalue()


def _write(path: str, data: bytes, mode: int) -> None:
    """All or nothing, since the file may be the very one that was read."""
    try:
        drafts.write(os.path.realpath(path), data, mode)
    except OSError as error:
        raise BadInput(f"Cannot write {path} ({error.strerror}). Choose another with --output.") from None


def _prune(folder: str) -> None:
    with suppress(FileNotFoundError):  # Another shot is pruning too.
        shots = [entry for entry in os.scandir(folder) if entry.name.startswith("shot-")]
        for entry in sorted(shots, key=lambda entry: entry.stat().st_mtime_ns)[:-_KEPT]:
            os.unlink(entry.path)
