"""Tables of any layout, from text, Parquet or a data frame."""
