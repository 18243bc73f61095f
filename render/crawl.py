"""`python -m render.crawl SOURCE...` is `blocksift crawl SOURCE...`."""

from blocksift.cli import main

if __name__ == "__main__":
    main("crawl")
