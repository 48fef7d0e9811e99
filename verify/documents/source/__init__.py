"""From files to passages of mathematics: includes, macros, comments and positions."""
