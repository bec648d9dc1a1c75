"""Fewer pixels and fewer colours, with the text still readable. Nothing is dithered."""

from PIL import Image, ImageChops, ImageFilter, ImageMath

# The background is the commonest colour among this many samples each way, which lie this far apart across
# and down: a patch about four letters wide and a line high, so that a selected line has its own.
_SAMPLES = 7
_STEP_X, _STEP_Y = 5, 2
# How far, in pixels, that puts the edge between two backgrounds out of place.
_REACH = 8
# A difference from the background below this, out of 255, is shading and not a mark.
_FAINTEST = 24
# A pixel is ink from this share of the strongest mark near it. Under a half, so that thin strokes stay whole.
_INK_SHARE = 0.45
# At full scale and in two colours, a pixel between these shares is like the one above it. Straighter strokes
# compress better and read better. Scaled text is too blurred for that.
_DOUBTFUL = 0.25, 0.5
# Blue counts as much as green, or a terminal's blue on black would vanish.
_EVEN_GREY = (1 / 3, 1 / 3, 1 / 3, 0)


def shrunk(image: Image.Image, scale: float, colors: int | None) -> Image.Image:
    """An RGB image at that scale and with at most that many colours. The same object if nothing changes."""
    if scale != 1:
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        image = image.resize(size, Image.Resampling.LANCZOS)
    if colors is None:
        return image
    if colors <= 4:
        return _greys(image, colors, crisp=scale == 1)
    # The octree picks good colours quickly, but does not give each pixel the nearest of them.
    return image.quantize(palette=image.quantize(colors, Image.Quantize.FASTOCTREE), dither=Image.Dither.NONE)


def _greys(image: Image.Image, levels: int, *, crisp: bool) -> Image.Image:
    """Every background black or white, and whatever differs from it the opposite.

    One threshold for the whole image would lose dim comments, and all text on one side of a mixed theme.
    """
    background = _background(image)
    marks = _distance(image, background)
    strongest = _spread(marks).point(lambda level: level if level >= _FAINTEST else 255)
    share = ImageMath.lambda_eval(
        lambda of: of["marks"] * 255 / of["strongest"], marks=marks, strongest=strongest
    ).convert("L")
    top = levels - 1
    if crisp and levels == 2:
        ink = _straightened(share)
    else:
        ink = share.point(lambda level: min(top, int(level / 255 * top + 1 - _INK_SHARE)))
    light = background.convert("L").point(lambda level: 255 * (level >= 128), "1")
    result = Image.composite(ink.point(lambda level: top - level), ink, light)
    result.putpalette([round(255 * level / top) for level in range(levels) for _ in "RGB"])
    return result


def _straightened(share: Image.Image) -> Image.Image:
    """Ink as 1 and the rest as 0. A row is worked on as one number, with a bit for each pixel."""
    maybe, sure = (
        share.point([255 * (level >= 255 * least) for level in range(256)], "1").tobytes()
        for least in _DOUBTFUL
    )
    length, above, rows = len(sure) // share.height, 0, []
    for at in range(0, len(sure), length):
        above = int.from_bytes(sure[at : at + length]) | (int.from_bytes(maybe[at : at + length]) & above)
        rows.append(above.to_bytes(length))
    return Image.frombytes("1", share.size, b"".join(rows)).convert("L").point(lambda level: min(level, 1))


def _background(image: Image.Image) -> Image.Image:
    columns = image.resize((-(-image.width // _STEP_X), image.height), Image.Resampling.NEAREST)
    samples = columns.resize((columns.width, -(-image.height // _STEP_Y)), Image.Resampling.NEAREST)
    # Coarser levels let a gradient, or a JPEG's noise, have a commonest colour too.
    coarse = samples.point(lambda level: level // 8 * 8 + 4).filter(ImageFilter.ModeFilter(_SAMPLES))
    rows = _snapped(columns, coarse, (0, _REACH), (_SAMPLES, 0))
    return _snapped(image, rows, (_REACH, 0), (0, _REACH))


def _snapped(
    image: Image.Image, guess: Image.Image, shift: tuple[int, int], along: tuple[int, int]
) -> Image.Image:
    """Move a guessed background's edges onto the real ones, so that text beside an edge is not lost.

    Each row or column takes the guess from `shift` before or after it, if more of its pixels agree with that.
    """

    def agreement(background: Image.Image) -> Image.Image:
        same = _distance(image, background).point(lambda level: 255 * (level < _FAINTEST // 2))
        return same.filter(ImageFilter.BoxBlur(along))

    best = guess = guess.resize(image.size, Image.Resampling.NEAREST)
    score = agreement(best)
    for way in (-1, 1):
        other = guess.copy()
        other.paste(guess, (way * shift[0], way * shift[1]))
        rival = agreement(other)
        best = Image.composite(
            other, best, ImageChops.subtract(rival, score).point(lambda lead: 255 * (lead > 0), "1")
        )
        score = ImageChops.lighter(score, rival)
    return best


def _distance(image: Image.Image, other: Image.Image) -> Image.Image:
    return ImageChops.difference(image, other).convert("L", _EVEN_GREY)


def _spread(marks: Image.Image) -> Image.Image:
    """Each pixel as the greatest within two of it. Shifting is many times faster than Pillow's MaxFilter."""
    for x, y in ((1, 0), (0, 1)) * 2:
        around = (
            marks.crop((way * x, way * y, marks.width + way * x, marks.height + way * y)) for way in (-1, 1)
        )
        marks = ImageChops.lighter(marks, ImageChops.lighter(*around))
    return marks
