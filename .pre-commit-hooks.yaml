- id: allheard
  name: allheard review
  description: Put the staged changes to your panel of AI experts.
  entry: allheard review --staged --follows last --allow-empty --plain
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  verbose: true
