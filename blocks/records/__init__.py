"""Records: runs of regions that are built and look alike, and the posts and items that they hold."""
