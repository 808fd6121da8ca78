"""All that is drawn round a level, as plain arrays. It needs no graphics library."""
