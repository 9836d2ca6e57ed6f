#!/bin/sh
# Makes the kept file of the present format, with every kind of row, and what
# sqlite3 reads from it. Run it here, once, when a format is released:
#
#   sh format.sh PATH/TO/tracker
set -eu
tracker=$1
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
export TRACKER_DB="$scratch/kept.db"

factors="run ae_sweep --set seed=1 --set epochs=3 --set bottleneck=2 --set activation=relu"
"$tracker" $factors --set from=2020-01
"$tracker" $factors --set from=2019-01
"$tracker" $factors --set from=2019-01 --set optimizer=sgd --set learning_rate=100 # diverges
forecasts="run regimes --set epochs=3 --set hidden=2 --set segments=2 --set from=1961-01 \
  --set validation_from=1965-01 --set test_from=1966-01 --set to=1966-12"
"$tracker" $forecasts --set seed=1
"$tracker" $forecasts --set seed=2 --shard 9/10 # plans runs, and computes none
sqlite3 -csv -header "$TRACKER_DB" "SELECT DISTINCT date, actual + 0.1 AS forecast FROM forecasts WHERE split != 'train'" >"$scratch/survey.csv"
"$tracker" import "$scratch/survey.csv"
"$tracker" tag "$(sqlite3 "$TRACKER_DB" "SELECT min(run) FROM runs")" kept --note "a note"

# A run cannot be made to fail on demand.
sqlite3 "$TRACKER_DB" "PRAGMA foreign_keys = ON;
  CREATE TEMP TABLE chosen AS SELECT * FROM result WHERE model = 'pure_nn';
  DELETE FROM result WHERE model = 'pure_nn';
  INSERT INTO result (run, model, algorithm, params, seed, dataset, build, status, reason)
  SELECT run, model, algorithm, params, seed, dataset, build, 'failed', 'a reason' FROM chosen;
  VACUUM"

stem=format$(sqlite3 "$TRACKER_DB" "PRAGMA user_version")
sqlite3 -separator ' ' "$TRACKER_DB" <format.sql >"$stem.txt"
gzip -9 -n <"$TRACKER_DB" >"$stem.db.gz"
