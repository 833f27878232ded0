"""Recordings to words and voices. All but `models`, `jobs` and `process` run in the worker, and need the extra."""

import os

# Both libraries report home unless they are told not to before they are first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
