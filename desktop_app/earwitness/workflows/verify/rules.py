"""A project's rules for verification."""

from earwitness.domain.review_rules import ReviewRules
from earwitness.store.project_file import get_value, set_value
from earwitness.workflows.project import Project

KEY = "review_rules"


def load(project: Project) -> ReviewRules:
    text = get_value(project.db, KEY)
    return ReviewRules.from_json(text) if text else ReviewRules()


def save(project: Project, rules: ReviewRules) -> None:
    with project.db.writing():
        set_value(project.db, KEY, rules.to_json())
