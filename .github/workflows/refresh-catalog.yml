# Needs "Allow GitHub Actions to create and approve pull requests" in the repository's settings.
name: Refresh the catalog

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: refresh-catalog

jobs:
  refresh:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - name: Fetch and build
        run: |
          uv run python -m codegen fetch
          uv run python -m codegen build
          uv run python -m codegen diff > "$RUNNER_TEMP/diff.md"
          cat "$RUNNER_TEMP/diff.md" >> "$GITHUB_STEP_SUMMARY"
          # A pull request's text is limited to 65,536 characters.
          head -c 60000 "$RUNNER_TEMP/diff.md" | sed '$d' > "$RUNNER_TEMP/body.md"
          echo "The whole text: $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" >> "$RUNNER_TEMP/body.md"
      - uses: peter-evans/create-pull-request@v7
        with:
          branch: refresh-catalog
          title: "catalog: refresh from models.dev and OpenRouter"
          commit-message: "catalog: refresh from models.dev and OpenRouter"
          body-path: ${{ runner.temp }}/body.md
          add-paths: |
            catalog/sources
            src/pi_ai/catalog
            docs/providers.md
