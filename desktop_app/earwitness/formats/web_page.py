"""A rating packet as one HTML file, with its style, its script and its contents inside it."""

import hashlib
import os
import re
from base64 import b64encode
from dataclasses import asdict
from pathlib import Path
from string import Template

from earwitness import disk
from earwitness.bundled import resource
from earwitness.domain.colours import DARK, LIGHT, Colours
from earwitness.domain.file_errors import explained
from earwitness.domain.json_text import compact_json, compact_utf8
from earwitness.formats import locking

_SIGN = b'<meta name="generator" content="Earwitness packet"'
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


def write(path: Path, contents: object, passphrase: str = "") -> None:
    """Writes the page. Like any packet, it never replaces another file."""
    disk.require_free(path)
    page = _page("main", _sealed(contents, passphrase) if passphrase else contents, "trusted-types 'none'")
    with explained(f"{path}: it cannot be written"):
        path.parent.mkdir(parents=True, exist_ok=True)
        with disk.whole_file(path, is_project=True) as scratch:
            scratch.write_bytes(page.encode())


def hub_page() -> str:
    """Returns the page that a hub serves to everyone. It has no contents, and fetches those of its link."""
    return _page("hub_main", None, "trusted-types offline; connect-src 'self'; worker-src 'self'")


def offline_script() -> str:
    """Returns the script with which a browser keeps that page, to open it while the hub cannot be reached."""
    return _source("offline.js")


def is_packet(path: Path) -> bool:
    """Says by its first lines whether a file is such a page, also as a browser saves it."""
    with explained(f"{path}: it cannot be read"), path.open("rb") as stream:
        return _SIGN in stream.read(2048)


def _sealed(contents: object, passphrase: str) -> dict[str, object]:
    salt = os.urandom(16)
    data = locking.locked(compact_utf8(contents), locking.passphrase_key(passphrase, salt))
    return {"salt": b64encode(salt).decode(), "iterations": locking.ITERATIONS, "locked": b64encode(data).decode()}


def _page(entry: str, contents: object, more_policy: str) -> str:
    style = _tokens(LIGHT) + f"@media (prefers-color-scheme: dark) {{ {_tokens(DARK)} }}\n" + _source("page.css")
    modules: dict[str, str] = {}
    _take_in(entry, modules)
    script = "\n".join(modules.values())
    policy = (
        f"default-src 'none'; script-src {_allowing(script)}; style-src {_allowing(style)}; base-uri 'none'; "
        f"form-action 'none'; require-trusted-types-for 'script'; {more_policy}"
    )
    # With no "<" in it, nothing in the contents can end their element.
    data = compact_json(contents).replace("<", "\\u003c")
    return Template(_source("page.html")).substitute(policy=policy, style=style, script=script, contents=data)


def _source(name: str) -> str:
    return resource("web", name).read_text("utf-8")


def _tokens(colours: Colours) -> str:
    variables = [f"--{name.replace('_', '-')}: {colour};" for name, colour in asdict(colours).items()]
    return f":root {{ {' '.join(variables)} }}\n"


def _take_in(name: str, modules: dict[str, str]) -> None:
    """Adds a module after those that it imports, in a scope of its own. A page opened from a file cannot import any."""
    source = _source(f"{name}.js")
    for _, needed in _IMPORT.findall(source):
        if needed not in modules:
            _take_in(needed, modules)
    exported = ", ".join(exported_name for _, exported_name in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(r"const \1 = \2_js;", source))
    modules[name] = f"const {name}_js = (() => {{\n{body}return {{ {exported} }};\n}})();\n"


def _allowing(text: str) -> str:
    """Returns the source of a content security policy that allows this one script or style."""
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
