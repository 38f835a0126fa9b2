"""Prints the results as the rows of Markdown tables."""

_headings = [None]


def print_row(heading, *cells):
    """A row whose heading is not the last one's begins a table."""
    if heading != _headings[-1]:
        _headings.append(heading)
        print(f"\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    print(f"| {' | '.join(cells)} |", flush=True)


def verdict(met):
    return {None: "", True: "met", False: "**missed**"}[met]


def ms(seconds):
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"


def trials(usual, scale):
    return max(3, round(usual * scale))
