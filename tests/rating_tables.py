"""Ratings files, analysed as the `agreement` command does it."""

from earwitness.workflows.agreement.analysing import of_mapped
from earwitness.workflows.rating.rating_files import RatingFiles


def of_files(paths, choices):
    return of_mapped(RatingFiles(paths, choices.encoding).mapped(choices))
