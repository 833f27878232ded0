"""What leaves a project, and what is taken out of it for good."""
