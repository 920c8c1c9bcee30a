"""The proxy between a client and the upstream."""
