"""`shot --from`, and what all shots share: shrinking and saving."""

import base64
import io
import json
import os
import random

import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont

from aidex_cli.screen import pictures
from aidex_cli.screen.shrink import shrunk
from tests.caps import capped
from tests.screen.desktop import share_read

LINE = "The quick brown fox jumps over the lazy dog"


def panel(background="white", ink="black", size=16):
    image = Image.new("RGB", (size * 25, size * 2), background)
    ImageDraw.Draw(image).text((size, size // 3), LINE, ink, ImageFont.truetype("DejaVuSans.ttf", size))
    return image


def saved(image, format, **options):
    data = io.BytesIO()
    image.save(data, format, **options)
    return data.getvalue()


def loaded(data):
    return pictures.read(io.BytesIO(data), "file").image


@pytest.fixture
def source(project):
    panel(ink="#0550ae").save(project / "in.png")
    return project / "in.png"


@pytest.mark.parametrize("colors", [2, 4, 16, 256])
def test_an_image_is_shrunk_with_no_display_and_left_as_it_was(aidex, source, colors):
    before = source.read_bytes()
    record = aidex("shot", "--from", "in.png", "--colors", colors, "--scale", 0.5, env={"DISPLAY": ""}).record
    assert (record["width"], record["height"], record["original_width"]) == (200, 16, 400)
    assert os.path.getsize(record["path"]) == record["bytes"] < record["original_bytes"] == len(before)
    with Image.open(record["path"]) as image:
        assert 2 <= len(image.getcolors()) <= colors
    assert source.read_bytes() == before


@pytest.mark.parametrize("size", [14, 28])
def test_two_colours_keep_the_text_of_every_theme_in_one_image(size):
    themes = [("white", "#aaa"), ("#1e1e1e", "#555"), ("black", "#00e"), ("#888", "white"), ("#c00", "#090")]
    height = size * 2
    image = Image.new("RGB", (size * 25, height * len(themes)))
    for row, theme in enumerate(themes):
        image.paste(panel(*theme, size), (0, row * height))
    result = shrunk(image, 1, 2).convert("RGB")
    for row in range(len(themes)):
        band = result.crop((0, row * height, image.width, (row + 1) * height))
        assert share_read(io.BytesIO(saved(band, "PNG")), LINE) >= 0.85, themes[row]


@pytest.mark.parametrize("colors", [2, 4, 16, 256])
def test_nothing_is_dithered(colors):
    gradient = Image.linear_gradient("L").convert("RGB")
    result = shrunk(gradient, 1, colors)
    assert all(len(result.crop((0, y, 256, y + 1)).getcolors()) == 1 for y in range(256))
    assert shrunk(Image.new("RGB", (1, 1)), 0.1, colors).size == (1, 1)


def test_images_as_they_are_really_saved_read_the_same():
    clean = panel()
    grey = clean.convert("L")
    transparent = Image.new("RGBA", clean.size)
    transparent.putalpha(ImageChops.invert(grey))
    sideways = Image.Exif()
    sideways[0x0112] = 6
    files = {
        "transparent": saved(transparent, "PNG"),
        "16 bits": saved(grey.convert("I").point(lambda level: level * 257).convert("I;16"), "PNG"),
        "turned": saved(clean.rotate(90, expand=True), "JPEG", exif=sideways, quality=100),
        "for print": saved(clean.convert("CMYK"), "JPEG", quality=100),
        "animated": saved(grey, "GIF", save_all=True, append_images=[ImageChops.invert(grey)]),
        **{format: saved(clean, format, lossless=True) for format in ("BMP", "TIFF", "WEBP")},
    }
    for name, data in files.items():
        assert ImageChops.difference(loaded(data), clean).convert("L").getextrema()[1] <= 3, name


def test_where_it_is_saved(aidex, source, project):
    def output(*words, **options):
        return os.path.relpath(aidex("shot", *words, **options).record["path"], project)

    assert output("--from", source, "-o", "plain") == "plain.png"
    assert output("--from", "-", "-o", "photo.JPG", stdin=source.read_bytes()) == "photo.JPG"
    assert (project / "photo.JPG").read_bytes().startswith(b"\xff\xd8")
    (project / "v1.2").mkdir()
    assert output("--from", "photo.JPG", "-o", "v1.2").endswith(".jpg")
    assert output("--from", source, "-o", source, "--rect", "0,0,50,20") == "in.png"
    assert loaded(source.read_bytes()).size == (50, 20)


def test_the_default_folder_keeps_the_newest_fifty(aidex, source, home):
    folder = os.path.dirname(aidex("shot", "--from", source).record["path"])
    for number in range(60):
        (home / folder / f"shot-{number}.png").touch()
        os.utime(home / folder / f"shot-{number}.png", (number, number))
    newest = aidex("shot", "--from", source).record["path"]
    assert len(os.listdir(folder)) == 50
    assert [os.path.exists(each) for each in (newest, f"{folder}/shot-12.png", f"{folder}/shot-11.png")] == [
        1,
        1,
        0,
    ]


def test_bad_input_gets_one_line(aidex, source, project):
    (project / "cut.png").write_bytes(source.read_bytes()[:500])
    (project / "notes.txt").write_text("precious")
    (project / "huge.png").write_bytes(saved(Image.new("1", (10_000, 9_000)), "PNG"))
    refusals = {
        "--from cut.png": "damaged or not an image",
        "--from notes.txt": "damaged or not an image",
        "--from absent.png": "No such file",
        "--from huge.png": "80 megapixels",
        "--from in.png -o notes.txt": "End it in .png",
        "--from in.png -o absent/out.png": "is not a folder",
        "--from in.png --rect 0,0,401,1": "off the image",
        "--from in.png --window x": "Leave one out",
        "--from in.png --scale 0": "at least 0.1",
        "--from in.png --colors 3": "2, 4, 16, 256",
        "--from in.png --delay 2m": "at most 60",
        "--rect 1,2,3": "X,Y,WIDTH,HEIGHT",
        "--rect 0,0,0,5": "is empty",
        "--mode window": "needs --window",
        "--window x --monitor 0": "--monitor goes only",
    }
    for options, cause in refusals.items():
        assert cause in aidex("shot", *options.split(), status=2, env={"DISPLAY": ""}).error, options
    assert (project / "notes.txt").read_text() == "precious"


def test_mcp_returns_a_copy_that_a_model_accepts_and_keeps_the_file_whole(mcp, project):
    Image.frombytes("RGB", (700, 500), random.Random(1).randbytes(700 * 500 * 3)).save(project / "noise.png")
    panel().resize((4000, 320)).save(project / "wide.png")
    for name, size, media_type in (("noise", (700, 500), "image/jpeg"), ("wide", (2000, 160), "image/png")):
        text, image, warning = mcp.raw("shot", **{"from": f"{name}.png"}).content
        record = json.loads(text.text)
        assert (loaded(base64.b64decode(image.data)).size, image.mime_type) == (size, media_type)
        assert len(image.data) < 1_000_000
        assert f"{size[0]}x{size[1]}" in warning.text
        with Image.open(record["path"]) as kept:
            assert kept.width == record["original_width"]


def test_a_huge_image_is_refused_before_it_is_decoded(aidex):
    huge = saved(Image.new("1", (12_000, 12_000)), "PNG")
    assert "80 megapixels" in capped(aidex, "shot", "--from", "-", stdin=huge).error
