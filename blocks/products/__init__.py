"""The product that a page offers: its name, price, SKU and stock."""
