"""Draws how Henge compares with the faster peer, query by query."""

import math
import statistics
from pathlib import Path

# The page shows through, and these can be read on a light one and on a dark one.
INK, FASTER, SLOWER = "#7d8590", "#2f81d7", "#d9730d"
STYLE = {
    "svg.hashsalt": "henge",
    "svg.fonttype": "none",
    "font.family": "sans-serif",
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "ytick.left": False,
} | dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), INK)


def draw_chart(path: Path, best: dict[str, float], first: dict[str, float], caption: str) -> None:
    """The scale is logarithmic, so a loss is as long as a win of the same factor."""
    # Every restart of a peer imports this module, and should not wait for the library.
    from matplotlib import pyplot

    powers = [math.log2(ratio) for ratio in (1, *best.values(), *first.values())]
    ticks = range(math.floor(min(powers) - 0.7), math.ceil(max(powers) + 0.7) + 1)
    with pyplot.rc_context(STYLE):
        figure, panels = pyplot.subplots(1, 2, figsize=(9, 5.5), sharey=True, layout="constrained")
        for panel, title, ratios in zip(
            panels, ("Best run", "First run after a restart"), (best, first), strict=True
        ):
            shown = ratios | {"geometric mean": statistics.geometric_mean(ratios.values())}
            bars = panel.barh(
                list(shown),
                [math.log2(ratio) for ratio in shown.values()],
                color=[FASTER if ratio >= 1 else SLOWER for ratio in shown.values()],
            )
            panel.bar_label(bars, [f"{ratio:.{1 + (ratio < 1)}f}" for ratio in shown.values()], padding=3)
            panel.axvline(0, color=INK, linewidth=0.8)
            panel.axhline(len(ratios) - 0.5, color=INK, linewidth=0.5)
            panel.set_xticks(ticks, [str(2**tick) if tick >= 0 else f"1/{2**-tick}" for tick in ticks])
            panel.set(title=title, ylim=(len(shown) - 0.4, -0.6))
        figure.supxlabel(f"Henge's speed on {caption}", fontsize="medium")
        figure.savefig(path, transparent=True, metadata={"Date": None, "Creator": None})
