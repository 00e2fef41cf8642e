"""From records to a `Family`: match columns, the query, filters, numbering and pairing."""
