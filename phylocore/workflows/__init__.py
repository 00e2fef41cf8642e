"""A request from start to end: a run, a batch, triage and the toy study."""
