"""The README's plot, which is one of those on the page of `hashlane bench --html`."""

import re

from bench.measure import output
from tools.served import BUILD, HASHLANE, ROOT

PAGE, PLOT = BUILD / "bench.html", ROOT / "docs/throughput.svg"
FLAGS = ["--sizes", "64,1KiB,16KiB,256KiB,2MiB", "--concurrency", "1,16"]
CAPTION = "Measured MB/s against size, 16 at once"
# The lower right corner, which rising lines leave empty.
LEGEND_X, LEGEND_Y, LINE_HEIGHT = 240, 232, 18


def run() -> None:
    output(HASHLANE, "bench", *FLAGS, "--html", PAGE)
    print(f"![Throughput against message size]({PLOT.name})\n")
    print(f"The plot is from `hashlane bench {' '.join(FLAGS)}`, with 16 calls at once.")


def record() -> None:
    PLOT.write_text(standalone_plot(PAGE.read_text(), CAPTION))


def standalone_plot(page: str, caption: str) -> str:
    """The page has the legend beside the picture, so it is drawn into it here."""
    figure = page.split(f"<figcaption>{caption}</figcaption>")[1].split("</figure>")[0]
    entries = re.findall(r'"color: (.*?)">■</span>(.*?)</li>', figure)
    legend = "".join(
        f'<text x="{LEGEND_X}" y="{LEGEND_Y + row * LINE_HEIGHT}" fill="{color}"'
        f' font-family="sans-serif" font-size="13">■{name}</text>\n'
        for row, (color, name) in enumerate(entries)
    )
    return figure[figure.index("<svg") : figure.index("</svg>")] + legend + "</svg>\n"
