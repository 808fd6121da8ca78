"""`World`: its storage, its clock, its stepping and its snapshots."""
