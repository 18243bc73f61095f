"""All that knows how earlier releases stored things. It gives the rest of the code today's schema."""
