"""The printed sheet of a launcher that has its own Wi-Fi: how a phone gets to the page, at home and away."""

from launcher.common.system import home_name
from launcher.table import invite
from launcher.table.invite import MIDDLE, sheet_svg, text_svg
from launcher.table.wifi.hotspot import ADDRESS

LEFT, RIGHT = 47, 133  # millimetres, as all sizes here
CODE_SIZE = 62


def draw(name: str, password: str | None, token: str, port: int = invite.PORT) -> str:
    """As SVG. The page does not know the hotspot's password, so its sheet points to the installer's."""
    home = [host for host in (home_name(), invite.home_address()) if host and host != ADDRESS]
    parts = [
        text_svg(MIDDLE, 14, 10, "Join the card table"),
        text_svg(MIDDLE, 28, 7, "On a Wi-Fi that it knows"),
    ]
    for x, host, hint in zip(
        (LEFT, RIGHT), home, ("Scan with your phone", "No luck? Scan this"), strict=False
    ):
        link = invite.join_url(token, host, port)
        parts.append(_code(x, 37, hint, link, link.partition("?")[0], f"?token={token}", size=3.5))
    link = invite.join_url(token, ADDRESS, port)
    parts += [
        '<path d="M10 118h160" stroke="#000" stroke-width="0.3"/>',
        text_svg(MIDDLE, 130, 7, "Anywhere else"),
        text_svg(MIDDLE, 138, 4.5, "Switch it on, and wait two minutes. It makes a Wi-Fi of its own."),
        _wifi(name, password),
        _code(RIGHT, 148, "2. Open the page", link, link.partition("?")[0], f"?token={token}", size=3.5),
        text_svg(MIDDLE, 227, 4, "It has no internet. If your phone asks, tell it to stay connected."),
        text_svg(MIDDLE, 232, 4, "If the page won't open, switch mobile data off."),
        text_svg(MIDDLE, 237, 4, "To put it on the house's Wi-Fi, tap Launcher, then Wi-Fi."),
        text_svg(MIDDLE, 245, 4, "If the page refuses a code, it tells you how to get in without one."),
        text_svg(MIDDLE, 255, 5, "Cards fly fast. Never aim the launcher at a face."),
    ]
    return sheet_svg(parts)


def _wifi(name: str, password: str | None) -> str:
    from segno.helpers import make_wifi_data

    title, top = "1. Join that Wi-Fi", 148
    if password:
        return _code(LEFT, top, title, make_wifi_data(name, password, "WPA"), name, f"Password: {password}")
    lines = (name, "Scan its code on your first sheet,", "or stick that code here.")
    hints = (text_svg(LEFT, top + 26 + 6 * row, 4, line) for row, line in enumerate(lines))
    return text_svg(LEFT, top, 5.5, title) + "".join(hints)


def _code(x: int, top: int, title: str, content: str, *captions: str, size: float = 4.5) -> str:
    place = f'x="{x - CODE_SIZE / 2}" y="{top + 1}" width="{CODE_SIZE}" height="{CODE_SIZE}"'
    below = (text_svg(x, top + CODE_SIZE + 5 * row, size, text) for row, text in enumerate(captions, 1))
    return f"{text_svg(x, top, 5.5, title)}<svg {place}>{invite.code_svg(content)}</svg>{''.join(below)}"
