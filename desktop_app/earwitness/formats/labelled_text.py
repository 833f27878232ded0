"""Plain text in which a turn starts with `Name:`."""

import re
from collections import Counter

from earwitness.formats.raw import RawTurn
from earwitness.formats.roles import is_role_label

_LABEL = re.compile(r"\s{0,8}([^\W\d][\w .'’-]{0,39}?)\s?[:：](?!//)\s*")


def labelled_turns(text: str) -> list[RawTurn]:
    lines = text.split("\n")
    matches = [_LABEL.match(line) for line in lines]
    speakers = _speakers(Counter(match[1] for match in matches if match))
    parts: list[tuple[str, list[str]]] = [("", [])]
    for line, match in zip(lines, matches, strict=True):
        if match and match[1] in speakers:
            parts.append((match[1], [line[match.end() :]]))
        else:
            parts[-1][1].append(line)
    return [RawTurn(speaker, "\n".join(said)) for speaker, said in parts]


def _speakers(labels: Counter[str]) -> set[str]:
    """A colon inside speech starts no speaker: a label is a role, or a name that comes back."""
    roles = {label for label in labels if is_role_label(label)}
    if len(roles) >= 2:
        return roles
    names = [label for label, _ in labels.most_common() if not any(w.islower() for w in label.split()[1:])]
    recurring = roles | {label for label in names if labels[label] > 1}
    return recurring if len(recurring) >= 2 else roles | set(names[:2])
