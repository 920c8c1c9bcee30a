"""Seeded noise (section 2 and appendix D of the paper)."""
