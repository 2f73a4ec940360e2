"""JSON Schema and AsyncAPI for other people's programs, generated from the models."""
