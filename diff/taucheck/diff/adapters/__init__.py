"""Programs that put another library behind the line protocol. They add no check that the library lacks."""
