"""One live or saved page in a tab: loading, waiting, retries and the snapshot."""
