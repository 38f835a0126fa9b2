"""The config file. Its keys are public (docs/config.md); these modules are internal.

`schema` declares each key once, with its default, its reader from `values` and its line in the docs. `reader` finds the
file, has `toml_file` parse it, and holds it to the schema. The controller sees only the `settings` that are made from
the result. `odds` has the profiles, and `paths` the default places of files. Read `schema` first.
"""

from launcher.config.reader import find, load
from launcher.config.schema import Config
from launcher.config.toml_file import read_document
from launcher.config.values import ConfigError

__all__ = ["Config", "ConfigError", "find", "load", "read_document"]
