"""The hub: a mailbox for packets and the work that comes back. It never sees a project, and needs the `hub` extra.

`domain/team/hub_messages.py` explains its words. All of its state is in its database.
"""
