"""LaTeX, terminal text, the HTML report and figures."""
