"""Keeping a few batches of transcripts waiting on a hub for each reviewer."""

from collections import Counter

from earwitness.domain.progress import Progress
from earwitness.domain.team.hub_messages import Changes, Stage, State
from earwitness.domain.team.packet import PacketKind
from earwitness.domain.team.publication import Publication
from earwitness.hub_client import LeadClient
from earwitness.store.rating import raters
from earwitness.store.team import packets, publications
from earwitness.workflows.project import Project
from earwitness.workflows.team.hub import editions
from earwitness.workflows.team.hub.editions import Place
from earwitness.workflows.team.packets import making
from earwitness.workflows.transcripts import browsing

BATCHES = 3  # for each reviewer, the one in hand included. Only the project can deal more.


def supply(
    project: Project, publication: Publication, client: LeadClient, state: State, changes: Changes, progress: Progress
) -> None:
    """Takes back the batches that are done with, and deals new ones. Every letter in the state has been merged."""
    db = project.db
    links = publications.links(db, publication.id)
    at_work = {share for share, link in links.items() if not (link.is_revoked or publication.is_closed)}
    out = packets.out_with(db, publication.kind, publication.address)
    in_hand = Counter[str]()
    taken_back = []
    for edition in state.editions:
        if edition.is_withdrawn:
            continue
        has_work = edition.stage is not Stage.FINISHED and edition.id in out
        if has_work and edition.owner in at_work and edition.removals == changes.terms.removals:
            in_hand[edition.owner] += 1
        else:
            taken_back.append(edition.id)
    if taken_back:
        client.change(Changes(changes.terms, withdrawn=taken_back))
    # Only the hub knows whether one was taken at the last moment. One that is finished since may have unmerged work.
    finished = {edition.id for edition in state.editions if edition.stage is Stage.FINISHED}
    held = {edition.id for edition in (client.state() if taken_back else state).editions} - finished
    if out - held:
        with db.writing():
            for packet in out - held:
                packets.recall(db, packet)
    lacking = {share: BATCHES - in_hand[share] for share in at_work if in_hand[share] < BATCHES}
    _deal(project, publication, client, lacking, progress)


def _deal(
    project: Project,
    publication: Publication,
    client: LeadClient,
    lacking: dict[str, int],
    progress: Progress,
) -> None:
    """Deals a batch to each share in turn, for as long as any lacks one and transcripts are left."""
    db = project.db
    names = {dataset.id: dataset.name for dataset in browsing.all_datasets(project)}
    if publication.dataset and publication.dataset not in names:
        return
    dataset = names.get(publication.dataset or "", "")
    links = publications.links(db, publication.id)
    position = len(packets.sent(db))
    for round_ in range(max(lacking.values(), default=0), 0, -1):  # Whoever has least comes first.
        reviewers = {}
        for share, count in sorted(lacking.items()):
            rater = raters.by_id(db, links[share].rater or "")
            if rater and count >= round_:
                reviewers[rater.name] = (share, rater)
        hands = making.hands(project, list(reviewers), publication.batch, publication.kind is PacketKind.AUDIT, dataset)
        for name, hand in hands.items():
            progress.report("Dealing batches")
            share, rater = reviewers[name]
            position += 1
            client.add(editions.for_review(project, publication, rater, hand, Place(share, position, "batch")))
