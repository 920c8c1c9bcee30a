"""Reading and patching the attention of a decoder (section 5 of the paper)."""
