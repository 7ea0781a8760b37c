"""Character tables and word lists for crfseg. README.md gives their sources and licences."""
