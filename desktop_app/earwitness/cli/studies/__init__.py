"""Commands that plan, create and show studies."""
