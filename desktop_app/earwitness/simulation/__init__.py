"""The three published interview systems, each with its prompts, run, scoring and report, and what they share.

A job has the same file name in each system, and in each of its reports:

    plan         what shapes a run
    run          ordering, resuming and storing a run
    interview    one interview, with the prompts that it sends
    selection    which runs or interviews a report covers
    items        what judges and people are shown
    scoring      having a judge score them (an exam is graded as it goes: see `exam.grading`)
    rater_study  a study in which people rate the same things
    estimates    the statistics
    analysis     from a project to a report's `results`
    report       those results as a document, as text and as JSON
    importing    bringing in what the published program itself made
"""
