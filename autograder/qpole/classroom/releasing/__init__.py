"""From the settings and source/ to what students are handed."""
