"""What one of the doctor's checks found."""

import os
from dataclasses import dataclass
from typing import Literal

from launcher.common.errors import CurableError

Severity = Literal["ok", "warn", "fail", "skip"]
SEE_THE_DOCS = "See docs/troubleshooting.md."


@dataclass(frozen=True)
class Finding:
    """The result of one check."""

    check: str
    status: Severity
    message: str
    cure: str | None = None

    @classmethod
    def of(cls, check: str, status: Severity, problem: CurableError) -> "Finding":
        return cls(check, status, problem.cause, problem.cure or SEE_THE_DOCS)


def hidden_device(check: str) -> Finding | None:
    return hidden_from_page(check, "this device")


def hidden_from_page(check: str, what: str) -> Finding | None:
    """In the page's unit, which sees no device and no password, what stands in for a check that needs one."""
    if "LAUNCHER_DEVICES_HIDDEN" not in os.environ:
        return None
    return Finding(check, "skip", f"The page can't see {what}. To check it, run launcher doctor on the Pi.")
