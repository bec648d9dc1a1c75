"""The knowledge graph: entities, recall, curation, redaction, packs and ingest."""
