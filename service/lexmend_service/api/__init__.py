"""The routes that lexmend serves itself."""
