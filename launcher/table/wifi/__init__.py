"""Keeps the box on a network: a known one, one that a phone names, or else its own hotspot.

It runs as a service of its own, which alone may command NetworkManager. `keeper.py` makes the decisions, and
`network_manager.py` carries them out. The page asks through `requests.py`. Read `keeper.py` first.
"""
