"""The web server and its page.

Each phone holds a WebSocket, on which it is told the table's state, and sends its taps as POST requests. `view.py`
makes that state, `live.py` sends its changes, and `access.py` decides who gets in. The page in `static` draws it.
There is no build step: `page_files.py` joins the page's files as the table starts, so restart it to see an edit.
Read `server.py` first, and then `static/main.js`.
"""
