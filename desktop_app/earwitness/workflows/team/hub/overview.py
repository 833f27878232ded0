"""What a project has on hubs, as of its last sync. Nothing here speaks to one."""

import time
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.studies.study import Study, Tally
from earwitness.domain.team.hub_links import link_to
from earwitness.domain.team.hub_messages import Role
from earwitness.domain.team.packet import PacketKind
from earwitness.domain.team.publication import Link, Publication
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.store.rating import queues, raters
from earwitness.store.studies import studies
from earwitness.store.team import crowds, packets, publications
from earwitness.workflows.project import Project, check_output
from earwitness.workflows.team.hub import identities
from earwitness.workflows.transcripts import browsing

_TITLES = {PacketKind.RATING: "A deleted study", PacketKind.REVIEW: "Reviewing", PacketKind.AUDIT: "Auditing"}


class Holder(NamedTuple):
    """Someone with a link, or the crowd."""

    name: str
    url: str  # empty if it is revoked
    progress: str
    link: Link

    @property
    def last_came_in(self) -> str:
        return f"{datetime.fromisoformat(self.link.merged).astimezone():%Y-%m-%d %H:%M}" if self.link.merged else "–"

    @property
    def remark(self) -> str:
        parts = ["Revoked."] if self.link.is_revoked else []
        if self.link.refused:
            parts.append(f"Refused {plural(self.link.refused, 'part')}, the last because {self.link.cause}")
        return " ".join(parts)


class Overview(NamedTuple):
    publication: Publication
    title: str
    holders: list[Holder]  # with the crowd first

    @property
    def sentence(self) -> str:
        publication = self.publication
        sentence = f"{self.title} is {'closed' if publication.is_closed else 'open'} on {publication.address}."
        if not publication.expires:
            return sentence
        if publication.expires <= time.time():
            return f"{sentence} Its links have expired."
        return f"{sentence} Its links expire on {datetime.fromtimestamp(publication.expires):%Y-%m-%d at %H:%M}."

    def holder(self, name: str) -> Holder:
        """Returns whoever has this name, or raises `InputError`. A person comes before the crowd."""
        for holder in reversed(self.holders):
            if name_key(holder.name) == name_key(name):
                return holder
        known = listed(holder.name for holder in self.holders)
        raise InputError(f"{quoted(name)} has no link to this work. Those who do: {known}.")


def on_hubs(project: Project) -> list[Publication]:
    """Returns all of the project's work that is on a hub."""
    return publications.on_hubs(project.db)


def find(project: Project, kind: PacketKind, study: Study | None = None) -> Publication | None:
    """Returns the publication of a study, or of a kind of reviewing, if it is on a hub."""
    wanted = (kind, study.id if study else None)
    return next((each for each in on_hubs(project) if (each.kind, each.study) == wanted), None)


def title_of(project: Project, publication: Publication) -> str:
    """Returns what to call a publication."""
    study = studies.by_id(project.db, publication.study or "")
    return quoted(study.name) if study else _TITLES[publication.kind]


def of(project: Project, publication: Publication) -> Overview:
    """Returns a publication's links, and how far each has got."""
    db = project.db
    with db.reading():
        publication = publications.by_id(db, publication.id) or publication
        names = {rater.id: rater.name for rater in raters.all_raters(db)}
        tallies = queues.tallies(db, publication.study or "")
        returned = Counter[str]()
        for sent in packets.sent(db):
            if (sent.kind, sent.path) == (publication.kind, publication.address):
                returned[sent.name] += sent.returned
        holders = []
        links = publications.links(db, publication.id).values()
        workers = [link for link in links if link.role is Role.WORKER]
        for link in links:
            if link.role is Role.WORKER:
                continue
            url = "" if link.is_revoked else link_to(publication.address, identities.token(db, link))
            name = names.get(link.rater or "", identities.CROWD)
            if link.role is Role.DOOR:
                progress = _crowd_progress(project, publication.study or "")
                link = _for_all_of(link, workers)
            elif publication.kind is PacketKind.RATING:
                tally = tallies.get(link.rater or "", Tally())
                progress = f"{tally.done:,} of {plural(tally.total, 'item')}"
            else:
                progress = f"{plural(returned[name], 'transcript')} returned"
            holders.append(Holder(name, url, progress, link))
        holders.sort(key=lambda holder: (holder.link.role is not Role.DOOR, name_key(holder.name)))
        return Overview(publication, title_of(project, publication), holders)


def _for_all_of(door: Link, workers: list[Link]) -> Link:
    """Returns the crowd's link with what has come of everyone who used it."""
    refused = sorted((link for link in workers if link.refused), key=lambda link: link.merged)
    return door._replace(
        merged=max((link.merged for link in workers), default=""),
        refused=sum(link.refused for link in refused),
        cause=refused[-1].cause if refused else "",
    )


def _crowd_progress(project: Project, study: str) -> str:
    done, total = crowds.count_lots(project.db, study)
    return f"{done:,} of {plural(total, 'share')}; {len(crowds.members(project.db, study)):,} began"


def not_yet_removed(project: Project) -> list[str]:
    """Warns of each hub that still holds what has been erased or deleted here."""
    removals = publications.removals(project.db)
    found = []
    for publication in on_hubs(project):
        if publication.has_lost_its_study:
            found.append(f"A deleted study is still on the hub at {publication.address}.")
        elif publication.removals_reached != removals:
            found.append(f"An erasure or a deletion has not yet reached the hub at {publication.address}.")
    return list(dict.fromkeys(found))


def export_links(found: Overview, path: Path) -> None:
    """Writes each name with its link, for a mail merge."""
    from earwitness.formats.transcripts.writing import write_records  # A window starts without it.

    check_output(path, "a list of links", (".csv",))
    write_records(path, ("rater", "url"), [{"rater": each.name, "url": each.url} for each in found.holders if each.url])


def named_failures(project: Project, failures: Mapping[str, Exception]) -> list[str]:
    """Says of each failure of a sync which work it was on."""
    return [f"{title_of(project, each)}: {failures[each.id]}" for each in on_hubs(project) if each.id in failures]


def dataset_of(project: Project, publication: Publication) -> str:
    """Returns the name of the dataset that reviewers are dealt from, or nothing if they are dealt from all."""
    return next((each.name for each in browsing.all_datasets(project) if each.id == publication.dataset), "")
