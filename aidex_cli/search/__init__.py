"""One retrieval engine for code and memory: words, vectors, ranking and the optional LLM layer."""
