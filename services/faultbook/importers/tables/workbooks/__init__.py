"""Tables saved as Excel workbooks."""
