"""The verdicts as JUnit XML, which has no way to write most control characters."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from launcher.commands.conform.runner import Verdict
from launcher.common.text import masked

TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}
TOTALS = {"failures": "failed", "errors": "error", "skipped": "skipped"}


def to_junit(verdicts: list[Verdict], source: str, properties: dict[str, object]) -> bytes:
    totals = {name: str(sum(v.outcome == outcome for v in verdicts)) for name, outcome in TOTALS.items()}
    totals |= {"tests": str(len(verdicts)), "time": f"{sum(v.seconds for v in verdicts):.3f}"}
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, name="launcher conform")
    listed = SubElement(suite, "properties")
    for name, value in properties.items():
        SubElement(listed, "property", name=name, value=masked(str(value)))
    for verdict in verdicts:
        case = SubElement(
            suite, "testcase", classname=f"conform.{source}", name=verdict.name, time=f"{verdict.seconds:.3f}"
        )
        if tag := TAGS.get(verdict.outcome):
            SubElement(case, tag, message=masked(verdict.detail))
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"
