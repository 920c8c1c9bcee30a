"""Defenses against typos: lexmend, and the baselines of table 9 and appendix O."""
