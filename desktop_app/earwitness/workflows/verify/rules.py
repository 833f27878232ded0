"""A project's rules for verification."""

from earwitness.domain.review_rules import ReviewRules
from earwitness.store.project_file import get_value, set_value
from earwitness.workflows.project import Project

_KEY = "review_rules"


def load(project: Project) -> ReviewRules:
    text = get_value(project.db, _KEY)
    return ReviewRules.from_json(text) if text else ReviewRules()


def save(project: Project, rules: ReviewRules) -> None:
    with project.db.writing():
        set_value(project.db, _KEY, rules.to_json())
