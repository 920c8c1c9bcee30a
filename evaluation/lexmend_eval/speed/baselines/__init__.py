"""What lexmend is compared with, and the upstream behind every proxy. Each runs in its own process."""
