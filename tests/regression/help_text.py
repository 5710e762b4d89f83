"""Reads what a program prints for -h."""

import re


def listed_keys(text: str) -> list[tuple[str, ...]]:
    """Of each key: its block, name, default, the word `required`, meaning and choices."""
    return re.findall(r"^  (\S+)/(\S+)(?: = (.+?)| \((required)\))?  +(.*?)(?: \[(.*)\])?$",
                      text, re.M)
