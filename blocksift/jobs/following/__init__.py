"""`--follow`: from start pages to the rest of their sites."""
