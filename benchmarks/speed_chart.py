"""Draws the results of speed.py as an SVG: a panel of bars for each number of cars."""

PANEL, LABELS, LONGEST_BAR, ROW, TOP = 250, 135, 160, 26, 62  # pixels
OURS, THEIRS = "#d9480f", "#868e96"


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def chart(rates, ours):
    """`rates[cars][engine]` is in car-steps a second. Each panel has its own scale, from zero."""
    engines = list(next(iter(rates.values())))
    width, height = LABELS + PANEL * len(rates) - 30, TOP + ROW * len(engines) + 10
    parts = [text(10, 22, "Thousands of car-steps a CPU-second, on one thread", 'font-size="15"')]
    for row, engine in enumerate(engines):
        name = f"hairpin, {engine}" if engine in ours else engine.title()
        parts.append(text(LABELS - 10, TOP + ROW * row + 14, name, 'text-anchor="end"'))
    for panel, (cars, each) in enumerate(rates.items()):
        left = LABELS + PANEL * panel
        parts.append(text(left, TOP - 10, f"{cars} car{'s' * (cars > 1)}", 'font-weight="bold"'))
        for row, (engine, rate) in enumerate(each.items()):
            top, length = TOP + ROW * row, LONGEST_BAR * rate / max(each.values())
            fill = OURS if engine in ours else THEIRS
            parts.append(
                f'<rect x="{left}" y="{top}" width="{length:.1f}" height="19" fill="{fill}"/>'
            )
            parts.append(text(left + length + 5, top + 14, f"{rate / 1e3:,.0f}"))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
            ' font-family="sans-serif" font-size="13" fill="#212529">',
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )
