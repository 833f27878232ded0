"""LLM judges, their calls, and the verdict on them."""
