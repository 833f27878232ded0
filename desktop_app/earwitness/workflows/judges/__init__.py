"""Setting up and running LLM judges."""
