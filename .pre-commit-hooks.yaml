- id: workings
  name: check the displayed equations
  description: Refutes wrong steps in the displayed equations of LaTeX and Markdown files.
  entry: workings check
  language: python
  files: (?i)\.(tex|ltx|md|markdown|qmd|rmd)$
  # One process sees all the files, so that a chapter is read with the file that includes it.
  require_serial: true
