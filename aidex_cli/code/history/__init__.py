"""What a project's files were at an earlier time, by git and by a journal that the indexer keeps."""
