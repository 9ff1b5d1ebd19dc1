import base64
import io
import random
import struct
import zlib

import pytest
from PIL import Image

from pi_agent.attachments import attach
from pi_agent.images import ImageError, ImageLimits, load_image
from pi_ai.model import Model


def picture(kind, size=(40, 30), mode="RGB", **options):
    file = io.BytesIO()
    noise = random.Random(0).randbytes(size[0] * size[1] * 4)
    Image.frombytes(mode, size, noise).save(file, kind, **options)
    return file.getvalue()


def opened(content):
    return Image.open(io.BytesIO(base64.b64decode(content.data)))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
async def test_a_sound_image_is_sent_unchanged_whatever_its_name(bench, kind):
    data = picture(kind)
    file = bench.put("a.txt", data)
    result = await bench.read(path="a.txt")
    image = result.content[1]
    assert (base64.b64decode(image.data), image.mime_type) == (data, f"image/{kind.lower()}")
    assert result.structured_content == image.to_json() | {"note": result.text}
    assert attach(file)[1] == image


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "BMP"])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
async def test_an_image_that_is_cut_short_is_left_out(bench, kind, share):
    data = picture(kind)
    bench.put("a", data[: int(len(data) * share)])
    result = await bench.read(path="a")
    assert result.is_error and "corrupt" in result.text


@pytest.mark.parametrize("side", [10_000, 100_000])
def test_a_decompression_bomb_is_refused_without_a_warning(side, recwarn):
    data = bytearray(picture("PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(ImageError, match="too large"):
        load_image(bytes(data))
    assert not recwarn


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", mode) for mode in ("RGBA", "P", "1", "LA", "I;16")] + [("JPEG", "CMYK"), ("BMP", "RGB")]
)
def test_images_are_shrunk_to_both_limits(kind, mode):
    content = load_image(picture(kind, (600, 300), mode), ImageLimits(200, 200, max_bytes=4000))
    image = opened(content)
    assert len(content.data) <= 4000 and image.width <= 200 and abs(image.width - 2 * image.height) <= 2
    assert content.mime_type == Image.MIME[image.format]
    assert image.convert("L").getextrema()[0] < 250


async def test_the_model_is_told_the_scale_and_photos_stay_upright(bench):
    exif = Image.Exif()
    exif[0x0112] = 6
    bench.put("a.jpg", picture("JPEG", (4000, 20), exif=exif))
    result = await bench.read(path="a.jpg")
    assert opened(result.content[1]).size == (10, 2000) and "2.00" in result.text


async def test_image_settings(bench):
    bench.put("a.png", picture("PNG", (3000, 3)))
    limits = {"inputLimits": {"images": {"resize": {"maxWidth": 1000}}}}
    model = Model.model_validate({"id": "m", "api": "a", "provider": "p", **limits})
    for auto_resize, width in ((True, 1000), (False, 3000)):
        bench.configure(image_limits=lambda auto=auto_resize: ImageLimits.of(model, auto_resize=auto))
        assert opened((await bench.read(path="a.png")).content[1]).width == width
    bench.configure(block_images=True)
    assert "blockImages" in (await bench.read(path="a.png")).text


@pytest.mark.parametrize("text", ["BMW makes cars, it says", "GIF89a is a format"])
async def test_text_that_starts_like_an_image_is_text(bench, text):
    bench.put("a.png", text)
    assert (await bench.read(path="a.png")).text == text
