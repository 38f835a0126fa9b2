"""A file from a phone. It is a request's bare body, and `request.read` would hold it to the limit for a tap."""

import asyncio
import io

from aiohttp import web

from launcher.common.errors import CurableError

STALLED_SECONDS = 20  # with no byte


async def receive(request: web.Request, max_bytes: int, limits: str) -> bytes:
    """Raises CurableError. `limits` tells a parent what size is taken."""
    too_large = CurableError("That file is too large.", limits)
    if (request.content_length or 0) > max_bytes:
        raise too_large
    upload = io.BytesIO()  # which gives up its bytes with no copy
    try:
        while chunk := await asyncio.wait_for(request.content.readany(), STALLED_SECONDS):
            if upload.tell() + len(chunk) > max_bytes:
                raise too_large
            upload.write(chunk)
    except (TimeoutError, ConnectionError, web.RequestPayloadError):
        raise CurableError("The file did not arrive whole.", "Check the Wi-Fi, and try again.") from None
    return upload.getvalue()
