"""LLM-as-an-Interviewer: one model examines another, and people check the examiner."""
