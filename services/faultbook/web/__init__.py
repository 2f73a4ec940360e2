"""The web application: a technician's screens, and the desk pages."""
