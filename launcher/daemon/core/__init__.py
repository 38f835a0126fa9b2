"""The controller: pure logic, with no I/O, no clock and no threads. Internal."""
