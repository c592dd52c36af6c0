#!/bin/sh
# Makes a git repository to bisect, in a new folder. Between v1.0 and main it has four merged
# branches. One commit on them makes ./test.py fail most of the time, and one slows ./bench.py by 20%.
set -eu
mkdir "${1:?give a folder to make}"
cd "$1"

# With these and fixed dates, the hashes are the same for everyone.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=example GIT_AUTHOR_EMAIL=example@localhost
export GIT_COMMITTER_NAME=example GIT_COMMITTER_EMAIL=example@localhost
clock=1767225600

# Runs a git command an hour after the last.
later() {
  clock=$((clock + 3600))
  GIT_AUTHOR_DATE="$clock +0000" GIT_COMMITTER_DATE="$clock +0000" git "$@"
}

commit() {
  git add --all
  later commit --quiet --message "$1"
}

# Makes a harmless commit for each number after the topic.
notes() {
  topic=$1
  shift
  for number in "$@"; do
    echo "$number" >>"$topic.txt"
    commit "Add note $number on $topic"
  done
}

git init --quiet --initial-branch main
echo 'def unique(tags): return list(dict.fromkeys(tags))' >tags.py
echo 'def total(prices): return sum(price * 2 for price in prices[:5000])' >prices.py
cat >test.py <<'END'
#!/usr/bin/env -S python3 -B
import random
import sys

from tags import unique

if random.random() < 0.05:
    sys.exit("timed out")  # As flaky tests do, at any commit.
if unique(["new", "sale", "new", "toys"]) != ["new", "sale", "toys"]:
    sys.exit("the tags are out of order")
END
cat >bench.py <<'END'
#!/usr/bin/env -S python3 -B
"""Prints the time of total() as a multiple of some fixed work's, which a busy machine slows as much."""
from statistics import median
from time import process_time
from timeit import Timer

from prices import total

prices = list(range(6000))
work = Timer(lambda: total(prices), timer=process_time)
fixed = Timer(lambda: sum(price * 2 for price in prices[:5000]), timer=process_time)
print(f"{median(work.timeit(1) / fixed.timeit(1) for _ in range(100)):.4f}")
END
chmod +x test.py bench.py
commit "Open the shop"
git tag v1.0

for branch in search tags prices reviews; do
  git switch --quiet --create "$branch"
  notes "$branch" 1 2 3
  case $branch in
  tags)
    # The order of a set of strings differs from one run of Python to the next.
    echo 'def unique(tags): return list(set(tags))' >tags.py
    commit "Use a set for unique tags"
    ;;
  prices)
    echo 'def total(prices): return sum(price * 2 for price in prices[:6000])' >prices.py
    commit "Count more prices in a total"
    ;;
  esac
  notes "$branch" 4 5 6
  git switch --quiet main
  notes "shipping-$branch" 1 2 3 4
  later merge --quiet --no-ff --message "Merge $branch" "$branch"
done
