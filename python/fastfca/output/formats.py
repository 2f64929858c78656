"""The formats of exported tables. The command line lists them in its help, without importing a writer."""

TABLE_SUFFIXES = (".csv", ".parquet", ".json", ".xlsx")
