"""InterviewPlayground's settings and runs, the report card and predictive validity."""
