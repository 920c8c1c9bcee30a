"""Report elements, and their HTML and Markdown forms."""
