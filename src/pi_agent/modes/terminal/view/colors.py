"""The perceptual colours that theme files may use, as sRGB. The constants are those of Björn Ottosson's Oklab."""

import math

_Rgb = tuple[float, float, float]


def oklch(lightness: float, chroma: float, hue: float) -> str:
    """As `#rrggbb`. A colour that sRGB lacks keeps its lightness and hue, and loses chroma."""
    linear = _linear_rgb(lightness, min(chroma, _max_chroma(lightness, hue)), hue)
    encoded = (12.92 * part if part <= 0.0031308 else 1.055 * part ** (1 / 2.4) - 0.055 for part in linear)
    return "#" + "".join(f"{round(255 * min(max(part, 0), 1)):02x}" for part in encoded)


def okhsl(hue: float, saturation: float, lightness: float) -> str:
    if not 0 < lightness < 1:
        return oklch(lightness, 0, hue)
    light = lightness * (lightness + 0.206) / (1.206 / 1.03 * (lightness + 0.03))
    top = _max_chroma(light, hue)
    start = math.hypot(1 / (0.4 * light), 1 / (0.8 * (1 - light))) ** -1
    middle = _middle_chroma(light, hue, top)
    # Chroma rises along two curves that meet, at a saturation of 0.8, in `middle`.
    if saturation < 0.8:
        base, along, slope, rise = 0.0, 1.25 * saturation, 0.8 * start, middle
    else:
        base, along, slope, rise = middle, 5 * (saturation - 0.8), 0.3125 * middle**2 / start, top - middle
    return oklch(light, base + along * slope / (1 - (1 - slope / rise) * along), hue)


def _middle_chroma(light: float, hue: float, top: float) -> float:
    a, b = math.cos(math.radians(hue)), math.sin(math.radians(hue))
    s = -2.13704948 - 10.02301043 * b + a * (-4.24894561 + 5.38770819 * b + 4.69891013 * a)
    s = 0.11516993 + 1 / (7.44778970 + 4.15901240 * b + a * (-2.19557347 + 1.75198401 * b + a * s))
    t = -0.27087943 + 0.61223990 * b + a * (0.00299215 - 0.45399568 * b - 0.14661872 * a)
    t = 0.11239642 + 1 / (1.61320320 - 0.68124379 * b + a * (0.40370612 + 0.90148123 * b + a * t))
    # The cusp is this hue's most colourful point: as saturated as it can be, then as light.
    steepest = _max_chroma(0.2, hue) / 0.2
    cusp = math.cbrt(1 / max(_linear_rgb(1, steepest, hue)))
    triangle = min(light * steepest, (1 - light) * cusp * steepest / (1 - cusp))
    return 0.9 * top / triangle / math.sqrt(math.hypot((light * s) ** -2, ((1 - light) * t) ** -2))


def _max_chroma(lightness: float, hue: float) -> float:
    low, high = 0.0, 0.5
    for _ in range(24):
        middle = (low + high) / 2
        inside = all(0 <= part <= 1 for part in _linear_rgb(lightness, middle, hue))
        low, high = (middle, high) if inside else (low, middle)
    return low


def _linear_rgb(lightness: float, chroma: float, hue: float) -> _Rgb:
    a, b = chroma * math.cos(math.radians(hue)), chroma * math.sin(math.radians(hue))
    long = (lightness + 0.3963377774 * a + 0.2158037573 * b) ** 3
    medium = (lightness - 0.1055613458 * a - 0.0638541728 * b) ** 3
    short = (lightness - 0.0894841775 * a - 1.2914855480 * b) ** 3
    return (
        4.0767416621 * long - 3.3077115913 * medium + 0.2309699292 * short,
        -1.2684380046 * long + 2.6097574011 * medium - 0.3413193965 * short,
        -0.0041960863 * long - 0.7034186147 * medium + 1.7076147010 * short,
    )
