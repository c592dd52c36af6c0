# Finds a service's capacity each night, and fails if it is over 10% below the baseline.
#
# Copy this to .github/workflows/, and set the repository variable EGGLADDER_GIT to the address of
# eggladder's source. Write ./load-test.sh, which starts your service and runs `wrk --latency -c "$1"`.
#
# The first night's result becomes the baseline, on a branch of its own. It stays, so that small
# losses add up and a lucky night does not raise the bar. To replace it, run this by hand with `accept`.
name: Capacity

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Make this result the baseline
        type: boolean
        default: false

permissions:
  contents: write

concurrency: capacity

env:
  BRANCH: capacity-baseline

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4

      - id: install
        name: Install the tools
        env:
          SOURCE: ${{ vars.EGGLADDER_GIT }}
        run: |
          sudo apt-get update && sudo apt-get install -y wrk
          cargo install --locked --git "${SOURCE:?set the variable EGGLADDER_GIT}" eggladder

      - name: Fetch the baseline, if there is one
        run: |
          # An error here must stop the job, and not pass for a first night.
          found=$(git ls-remote origin "refs/heads/$BRANCH")
          if [ -n "$found" ]; then
            git fetch --quiet origin "refs/heads/$BRANCH:refs/baseline"
            git show refs/baseline:baseline.json >"$RUNNER_TEMP/baseline.json"
          fi

      - name: Search
        env:
          ACCEPT: ${{ inputs.accept }}
        run: |
          if [ -e "$RUNNER_TEMP/baseline.json" ] && [ "$ACCEPT" != true ]; then
            set -- --baseline "$RUNNER_TEMP/baseline.json" --max-regression 10%
          else
            set -- --require-found
            echo "KEEP=true" >>"$GITHUB_ENV"
          fi
          # It exits 4 for a regression, and 3 if it cannot tell.
          eggladder search --from 1 --to 4096 --precision 2% --metric wrk --at-most 250ms "$@" \
            --report "json=$RUNNER_TEMP/result.json" --report "markdown=$GITHUB_STEP_SUMMARY" \
            -- ./load-test.sh {}

      - name: Keep a new baseline
        run: |
          [ "$KEEP" = true ] || exit 0
          blob=$(git hash-object -w "$RUNNER_TEMP/result.json")
          tree=$(printf '100644 blob %s\tbaseline.json\n' "$blob" | git mktree)
          parent=$(git for-each-ref --format='%(objectname)' refs/baseline)
          commit=$(git -c user.name=capacity -c user.email=capacity@example.invalid \
            commit-tree ${parent:+-p "$parent"} -m "Set the baseline at $GITHUB_SHA" "$tree")
          git push --quiet origin "$commit:refs/heads/$BRANCH"
