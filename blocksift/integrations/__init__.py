"""Documents for LangChain and LlamaIndex. Each module imports its framework, which nothing else in blocksift needs."""
