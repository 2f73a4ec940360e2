"""Importing in the browser: upload a file, answer its questions, confirm, and undo later."""
