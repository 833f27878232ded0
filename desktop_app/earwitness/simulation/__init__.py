"""The three published interview systems, each with its prompts, run, scoring and report, and what they share."""
