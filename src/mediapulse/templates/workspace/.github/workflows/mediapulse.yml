# Grades every push, and shows the score table as the run's summary.
# To grade only some steps, set the repository variable MEDIAPULSE_STEPS, for example to `group2 fanin`.
name: MediaPulse

on: [push, workflow_dispatch]

permissions:
  contents: read

concurrency:
  group: mediapulse-${{ github.ref }}
  cancel-in-progress: true

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
          cache-dependency-path: install/*.whl
      - name: Install the copy of MediaPulse that came with this workspace
        run: python -m pip install --quiet install/mediapulse-*.whl
      - name: Grade
        env:
          STEPS: ${{ vars.MEDIAPULSE_STEPS }}
        run: |
          read -ra steps <<< "$STEPS"
          python -P -m mediapulse.cohort.platforms github mediapulse_dbt "$GITHUB_STEP_SUMMARY" "${steps[@]}" --run-python
