"""The grammar of requests about spelling, shared by the rules for one message and for a conversation."""
