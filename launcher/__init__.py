"""Controller for a retrofitted card shooter. docs/architecture.md lists what is public."""

__version__ = "0.3.0"
