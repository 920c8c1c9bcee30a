"""Back ends, which generate a completion for a request."""
