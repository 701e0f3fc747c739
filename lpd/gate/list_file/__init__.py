"""From a list as people keep it to entries: table, sheet, columns and rows, in that order."""
