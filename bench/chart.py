"""Draws speed-ups as bars on a logarithmic scale: to the right of 1x a win, to the left a loss."""

import math

LABELS, DOUBLING, ROW, TOP = 150, 90, 22, 34
WIN, LOSS, GRID, INK = "#2a7ab0", "#c4452d", "#d0d0d0", "#222"


def text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{INK}">{words}</text>'


def draw(speed_ups: dict[str, float]) -> str:
    least = min(-1, math.floor(math.log2(min(speed_ups.values()))))
    most = max(1, math.ceil(math.log2(max(speed_ups.values()))))
    bottom = TOP + ROW * len(speed_ups)

    def position(ratio: float) -> float:
        return LABELS + DOUBLING * (math.log2(ratio) - least)

    width = position(2.0**most) + 50
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        text(width / 2, 20, "Speed-up over the faster of flang and gfortran", "middle"),
    ]
    for tick in (2.0**power for power in range(least, most + 1)):
        parts.append(f'<path d="M{position(tick):.0f} {TOP}V{bottom}" stroke="{INK if tick == 1 else GRID}"/>')
        parts.append(text(position(tick), bottom + 16, f"{tick:g}x", "middle"))
    for row, (kernel, ratio) in enumerate(sorted(speed_ups.items(), key=lambda entry: -entry[1])):
        y, (left, right) = TOP + ROW * row, sorted([position(1), position(ratio)])
        parts.append(f'<path d="M{left:.1f} {y + 3}H{right:.1f}v16H{left:.1f}" fill="{WIN if ratio >= 1 else LOSS}"/>')
        parts += [text(LABELS - 8, y + 15, kernel, "end"), text(right + 5, y + 15, f"{ratio:.2f}x", "start")]
    size = f'width="{width:.0f}" height="{bottom + 26}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *parts, "</svg>\n"])
