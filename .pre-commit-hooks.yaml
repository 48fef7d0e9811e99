- id: workings
  name: check the displayed equations
  description: Refutes wrong steps in the displayed equations of LaTeX and Markdown files.
  entry: workings check --allow-empty
  language: python
  files: (?i)\.(tex|ltx|md|markdown|qmd|rmd|rnw|ipynb)$
  # One process sees all the files, so that a chapter is read with the file that includes it.
  require_serial: true
