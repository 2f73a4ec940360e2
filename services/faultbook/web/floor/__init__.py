"""The technician's side: the board, and a session at the machine."""
