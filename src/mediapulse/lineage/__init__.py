"""A project's lineage as pictures, one for each group, that show the status of each node's steps."""
