"""The web server and its page.

Each phone holds a WebSocket, on which it is told the table's state, and sends its taps as POST requests. `view.py`
makes that state, `access.py` decides who gets in, and the page in `static` draws it, with no build step.
Read `server.py` first, and then `static/main.js`.
"""
