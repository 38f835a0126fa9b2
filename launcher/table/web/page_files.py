"""The page's own files. They hold no secret, so a phone gets them before it is let in.

At start, the stylesheets and the script that `index.html` names are joined and compressed. Each of the two is named for
its content, so a phone keeps it for good, and on a later visit asks only whether the page itself has changed.
"""

import gzip
import hashlib
import re
from pathlib import Path

from aiohttp import hdrs, web

from launcher.table.web.bundle import join_modules, join_stylesheets

STATIC = Path(__file__).with_name("static")
STYLESHEET = re.compile(r'<link rel="stylesheet" href="/static/([^"]+)">\s*')
SCRIPT = re.compile(r'<script type="module" src="/static/([^"]+)"></script>')
FOR_GOOD = "max-age=31536000, immutable, private"


class CompressedFile:
    def __init__(self, text: str, content_type: str, cache_control: str) -> None:
        self._plain = text.encode()
        self._compressed = gzip.compress(self._plain, compresslevel=6)
        self._content_type = content_type
        self.digest = hashlib.sha256(self._plain).hexdigest()[:16]
        self._headers = {
            "Cache-Control": cache_control,
            "ETag": f'W/"{self.digest}"',
            "Vary": "Accept-Encoding",
        }

    async def get(self, request: web.Request) -> web.Response:
        if any(tag.value == self.digest for tag in request.if_none_match or ()):
            return web.Response(status=304, headers=self._headers)
        body, headers = self._plain, self._headers
        if "gzip" in request.headers.get(hdrs.ACCEPT_ENCODING, ""):
            body, headers = self._compressed, headers | {"Content-Encoding": "gzip"}
        return web.Response(body=body, headers=headers, content_type=self._content_type, charset="utf-8")


class PageFiles:
    def __init__(self, folder: Path = STATIC) -> None:
        html = (folder / "index.html").read_text("utf-8")
        [first_module] = SCRIPT.findall(html)
        script = CompressedFile(join_modules(folder, first_module), "text/javascript", FOR_GOOD)
        style = CompressedFile(join_stylesheets(folder, STYLESHEET.findall(html)), "text/css", FOR_GOOD)
        script_path, style_path = f"/static/page-{script.digest}.js", f"/static/page-{style.digest}.css"
        # The script goes first, as it is the larger, and so gets the connection that is already open.
        tags = (
            f'<script type="module" src="{script_path}"></script><link rel="stylesheet" href="{style_path}">'
        )
        page = CompressedFile(SCRIPT.sub(tags, STYLESHEET.sub("", html)), "text/html", "no-cache, private")
        self.script_path = script_path
        self.routes = [
            web.get("/", page.get),
            web.get(script_path, script.get),
            web.get(style_path, style.get),
            web.static("/static", folder),
        ]
