"""Making packets, merging them, and working inside one."""
