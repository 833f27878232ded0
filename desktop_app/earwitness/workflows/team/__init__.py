"""Running a team: queues, checks on raters, exclusions and final labels."""
