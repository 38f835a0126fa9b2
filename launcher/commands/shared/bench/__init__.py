"""A launcher on the workbench: how `setup` and `calibrate` work the mechanism while no daemon runs.

`borrow_pins.py` pauses the service, and `hardware.py` opens the pins, real or simulated. `dealer.py` launches
cards with the daemon's own controller, so its limits hold here too. What is found goes through
`config_file.py` into the file that `which_config.py` chose. Under `--sim`, `simulated_maker.py` does what
takes hands and eyes. Read `hardware.py` first.
"""
