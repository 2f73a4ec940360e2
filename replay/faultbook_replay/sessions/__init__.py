"""Troubleshooting sessions, and the advice that follows from them."""
