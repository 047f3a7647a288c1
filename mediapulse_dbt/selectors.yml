selectors:
  - name: slim_ci
    description: What the pipeline builds for a pull request.
    definition:
      method: state
      value: modified.body
      parents: true
