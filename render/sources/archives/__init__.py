"""Web archives: WARC files, plain or compressed, and the WACZ packages that hold them."""
