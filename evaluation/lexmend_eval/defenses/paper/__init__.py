"""The paper's baseline defense. It shares no model or code with lexmend's detector."""
