"""The HTTP service: who may ask, the routes of the API, and the process that serves them."""
