"""Found before the real one by the programs that tests start. jsonschema can do without it."""

raise ImportError("it is slow to import")
