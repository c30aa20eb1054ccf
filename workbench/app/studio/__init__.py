"""The Studio: rules, documents and results on one screen. `assets/studio/` draws it, and talks to `routes.py`."""
