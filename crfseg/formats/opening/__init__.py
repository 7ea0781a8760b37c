"""Opening files, folders, archives and word lists: from paths and bytes to strings."""
