"""A simulator's prompts, which are kept in a file of its name."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any

from earwitness.bundled import resource
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json


@cache
def prompts_of(system: str) -> Mapping[str, Any]:
    """Returns a system's bundled prompts."""
    return tomllib.loads(resource("prompts", f"{system}.toml").read_text("utf-8"))


def version_of(*prompts: object) -> str:
    """Returns a short hash of some prompts, by which a plan notices that they have changed."""
    return content_hash(compact_json(prompts))[:8]


def filled(template: str, **fills: object) -> str:
    """Fills a template's `{names}` in one pass, so that braces in anyone's text stay as they are."""
    return re.sub(r"\{(\w+)\}", lambda found: str(fills.get(found[1], found[0])), template).strip()


def seed_for(*parts: object) -> int:
    """Returns a seed for a server. Every call has its own, and the same one each time."""
    return int(content_hash(compact_json(parts))[:7], 16)
