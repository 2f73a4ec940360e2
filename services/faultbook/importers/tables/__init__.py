"""The one table reader: CSV, TSV, workbooks and JSON Lines, as people save them."""
