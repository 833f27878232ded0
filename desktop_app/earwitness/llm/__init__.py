"""Everything that speaks to a model. Only `client` uses the `openai` package."""
