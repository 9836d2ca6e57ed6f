-- The tracker file, format 2. Read it through the views at the end, which are
-- the public interface; the tables may change in a later format.
--
-- A run is written whole, in one transaction, once it has ended. After a crash
-- the file therefore holds finished runs and nothing of the others.
-- A "day" is a count of days from 1970-01-01. A "row" counts a data set's
-- dates from 0. A "day list" has 7 ASCII characters for each day: a decimal
-- integer, padded on the right with spaces.

PRAGMA application_id = 0x5452434b; -- "TRCK"
PRAGMA user_version = 2;

-- A named study.
CREATE TABLE experiment (
  id      INTEGER PRIMARY KEY,
  name    TEXT NOT NULL UNIQUE,
  current INTEGER NOT NULL, -- number of the version that tables show
  used    INTEGER NOT NULL  -- highest for the experiment that was run last
);

-- An experiment on one choice of data and data settings.
CREATE TABLE version (
  id         INTEGER PRIMARY KEY,
  experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
  number     INTEGER NOT NULL, -- the N of EXP@N, from 1
  key        TEXT NOT NULL,    -- hash of its data sets' names and keys
  task       TEXT NOT NULL,    -- factors or forecast
  UNIQUE (experiment, number),
  UNIQUE (experiment, key)
);

-- Each config that a version was run with. `tracker run EXP` uses the highest id.
CREATE TABLE config (
  id         INTEGER PRIMARY KEY,
  version    INTEGER NOT NULL REFERENCES version ON DELETE CASCADE,
  text       TEXT NOT NULL, -- TOML, with overrides applied and no absolute path
  metric     TEXT NOT NULL, -- what tables rank, choose and test by
  registered TEXT NOT NULL, -- when, in UTC, as RFC 3339
  UNIQUE (version, text)
);

-- The dates of one or more data sets.
CREATE TABLE calendar (
  id  INTEGER PRIMARY KEY,
  key TEXT NOT NULL UNIQUE -- equal only for equal dates
);

-- The days of rows 128 * number to 128 * number + 127, ascending.
CREATE TABLE calendar_chunk (
  calendar INTEGER NOT NULL REFERENCES calendar ON DELETE CASCADE,
  number   INTEGER NOT NULL, -- from 0
  days     BLOB NOT NULL,    -- a day list
  PRIMARY KEY (calendar, number)
) WITHOUT ROWID;

-- Input data and the settings that change a number, identified by content.
-- Each target of a forecast study has a data set of its own.
CREATE TABLE dataset (
  id        INTEGER PRIMARY KEY,
  key       TEXT NOT NULL UNIQUE, -- hash of the task, dates, values and settings
  task      TEXT NOT NULL,
  frequency TEXT NOT NULL, -- daily, weekly, monthly, quarterly or yearly
  settings  TEXT NOT NULL, -- JSON: splits and, to forecast, target, inputs, delays and curve
  calendar  INTEGER REFERENCES calendar,
  target    TEXT -- the series that is forecast, as in settings; null for a factor study
);

-- What every model of a data set and horizon is asked to forecast: from each
-- origin row of a range, the target on the row that lies row_offset later.
CREATE TABLE origin_range (
  dataset      INTEGER NOT NULL REFERENCES dataset ON DELETE CASCADE,
  horizon      INTEGER NOT NULL, -- in periods
  first_origin INTEGER NOT NULL,
  last_origin  INTEGER NOT NULL,
  row_offset   INTEGER NOT NULL, -- less than horizon where the data lacks some periods
  PRIMARY KEY (dataset, horizon, last_origin)
) WITHOUT ROWID;

-- The name under which a version uses a data set. A name has a row for each target.
CREATE TABLE version_dataset (
  version  INTEGER NOT NULL REFERENCES version ON DELETE CASCADE,
  name     TEXT NOT NULL,
  dataset  INTEGER NOT NULL REFERENCES dataset,
  source   TEXT NOT NULL,    -- file names or publishers, for the reader
  averaged INTEGER NOT NULL, -- 1 if the target is known to be a period average
  unit     TEXT NOT NULL,    -- percent, bp or decimal; empty if it is not known
  position INTEGER NOT NULL, -- orders the targets of a name as the config does
  PRIMARY KEY (version, name, dataset)
) WITHOUT ROWID;

-- The runs that a version asked for. One without a result is still to do.
CREATE TABLE member (
  version INTEGER NOT NULL REFERENCES version ON DELETE CASCADE,
  dataset TEXT NOT NULL, -- its name in the version
  run     TEXT NOT NULL,
  PRIMARY KEY (version, dataset, run)
) WITHOUT ROWID;

-- The other runs or data sets that a version last planned for a model and its params to
-- depend on. Its runs with other dependencies, such as an average of other members, are superseded.
CREATE TABLE current_dependency (
  version      INTEGER NOT NULL REFERENCES version ON DELETE CASCADE,
  dataset      INTEGER NOT NULL REFERENCES dataset ON DELETE CASCADE,
  model        TEXT NOT NULL,
  params       TEXT NOT NULL, -- as in result
  dependencies TEXT NOT NULL, -- as in result
  PRIMARY KEY (version, dataset, model, params)
) WITHOUT ROWID;

-- A user's own model. Nothing starts one without the user's consent.
CREATE TABLE program (
  key        TEXT PRIMARY KEY, -- hash of the definition and the files
  definition TEXT NOT NULL,    -- JSON: estimator or command, and the names of its params
  takes_seed INTEGER           -- 1 or 0; null until its class has been inspected
);

-- The files of a program's working directory.
CREATE TABLE program_file (
  program TEXT NOT NULL REFERENCES program ON DELETE CASCADE,
  name    TEXT NOT NULL, -- a relative path, with forward slashes
  content BLOB NOT NULL,
  PRIMARY KEY (program, name)
);

-- The programs that a version has given a model. The one with the highest position is current.
CREATE TABLE version_program (
  version  INTEGER NOT NULL REFERENCES version ON DELETE CASCADE,
  model    TEXT NOT NULL,
  program  TEXT NOT NULL REFERENCES program,
  timeout  REAL NOT NULL, -- of each request, in seconds
  position INTEGER NOT NULL,
  PRIMARY KEY (version, model, program)
) WITHOUT ROWID;

-- The program that computed a result.
CREATE TABLE build (
  id       INTEGER PRIMARY KEY,
  version  TEXT NOT NULL, -- tracker's version
  platform TEXT NOT NULL, -- system, processor family and Go version, then the versions that a user's program reports
  UNIQUE (version, platform)
);

-- A finished run. Errors are null for a split that it lacks. They are in the
-- data's units, except that a factor run's mse is on the standardised scale.
-- mape is in percent of |actual|, and null when an actual is zero. hit_rate is
-- the percentage of a forecast's changes that have the right direction.
CREATE TABLE result (
  id        INTEGER PRIMARY KEY,
  run       TEXT NOT NULL UNIQUE, -- hash of the data set's key, the next four columns and dependencies
  model     TEXT NOT NULL,
  algorithm INTEGER NOT NULL, -- version of the model's method; 0 for imported forecasts
  params    TEXT NOT NULL,    -- JSON: every param that affects the run, except seed and newer params at their defaults
  seed      INTEGER,          -- null for a model that draws no random numbers
  dataset   INTEGER NOT NULL REFERENCES dataset,
  build     INTEGER NOT NULL REFERENCES build,
  status    TEXT NOT NULL,    -- done, diverged (a non-finite loss, weight or output) or failed
  reason    TEXT NOT NULL,    -- why it is not done, or that it found fewer segments than asked; else empty
  train_rmse REAL, train_mae REAL, train_mape REAL, train_mse REAL, train_hit_rate REAL,
  validation_rmse REAL, validation_mae REAL, validation_mape REAL, validation_mse REAL, validation_hit_rate REAL,
  test_rmse REAL, test_mae REAL, test_mape REAL, test_mse REAL, test_hit_rate REAL,
  traits       TEXT NOT NULL DEFAULT '{}', -- JSON: its label, its role, its count of factors, and which outputs are exact
  dependencies TEXT -- JSON: the other runs, data sets or program that decide its numbers; null if there are none
);
CREATE INDEX result_of_revised_algorithm ON result (dataset, model, params, algorithm) WHERE algorithm > 1;

-- The regimes that a fit found in its training targets.
CREATE TABLE segment (
  result INTEGER NOT NULL REFERENCES result ON DELETE CASCADE,
  fit    INTEGER NOT NULL, -- last training day
  number INTEGER NOT NULL, -- from 1, oldest first
  first  INTEGER NOT NULL, -- day
  last   INTEGER NOT NULL, -- day
  k      REAL,             -- Pettitt's statistic of the break that ends it; null for the last
  p      REAL,             -- that break's p-value
  PRIMARY KEY (result, fit, number)
) WITHOUT ROWID;

-- Content that several rows of vector can refer to, stored once.
CREATE TABLE shared_blob (
  id     INTEGER PRIMARY KEY,
  digest BLOB NOT NULL UNIQUE, -- SHA-256 of data
  data   BLOB NOT NULL
);

-- Every array of numbers, in chunks of at most 4096 values. NaN is missing.
--
--   kind         width  name           one value per
--   observation  8      the series     row
--   input        8      the input      row, as known there, before scaling
--   feature      4                     row and factor (stride is the count of factors)
--   loss         4      the net        epoch: mean training loss
--   holdout_loss 4      the net        epoch: mean loss on the holdout rows of early stopping
--   weight       4      the net        parameter
--   coefficient  8      what it holds  parameter of a scaler, PCA or linear model
--   forecast     8      the split      origin row
--   segment      4      the split      origin row: the predicted segment
--
-- Weights and coefficients are kept at least for each split's last fit.
CREATE TABLE vector (
  id      INTEGER PRIMARY KEY, -- ascending in the order written
  result  INTEGER REFERENCES result ON DELETE CASCADE,  -- owner, or null
  dataset INTEGER REFERENCES dataset ON DELETE CASCADE, -- owner of observations and inputs, or null
  fit     INTEGER NOT NULL, -- last training day of its first fit; 0 for features and a data set's arrays
  kind    TEXT NOT NULL,
  name    TEXT NOT NULL,
  stride  INTEGER NOT NULL, -- values per row
  start   INTEGER NOT NULL, -- position of this chunk's first value
  width   INTEGER NOT NULL, -- 4 for float32, 8 for float64
  data    BLOB NOT NULL,    -- IEEE 754, little-endian; empty if shared_data is set
  shared_data INTEGER REFERENCES shared_blob, -- in place of data, for a column that other data sets may have too
  fit_days    INTEGER REFERENCES shared_blob  -- for forecasts of several fits: a day list with each value's fit
);
CREATE INDEX vector_of_result ON vector (result, kind, fit);
CREATE INDEX vector_of_dataset ON vector (dataset, kind, name, start) WHERE dataset IS NOT NULL;
CREATE INDEX vector_of_shared_data ON vector (shared_data) WHERE shared_data IS NOT NULL;
CREATE INDEX vector_of_fit_days ON vector (fit_days) WHERE fit_days IS NOT NULL;

-- A user's label on a run.
CREATE TABLE tag (
  run  TEXT NOT NULL, -- not a foreign key, so that a tag outlives the retry of a failed run
  name TEXT NOT NULL,
  note TEXT NOT NULL, -- free text, or empty
  PRIMARY KEY (run, name)
) WITHOUT ROWID;

-- Two constant tables let any SQLite decode arrays, exactly, without maths functions.
CREATE TABLE counter (i INTEGER PRIMARY KEY);
WITH RECURSIVE up(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM up WHERE i < 4095)
INSERT INTO counter SELECT i FROM up;

CREATE TABLE power_of_two (exponent INTEGER PRIMARY KEY, value REAL NOT NULL);
WITH RECURSIVE
  down(e, v) AS (VALUES (-1, 0.5) UNION ALL SELECT e - 1, v / 2 FROM down WHERE e > -1074),
  up(e, v) AS (VALUES (0, 1.0) UNION ALL SELECT e + 1, v * 2 FROM up WHERE e < 971)
INSERT INTO power_of_two SELECT * FROM down UNION ALL SELECT * FROM up ORDER BY 1;

-- One row for each number in vector. Each json_each yields a single row, and is
-- there so that SQLite computes its argument once: first the number's bytes in
-- hexadecimal, then its bits as an integer.
CREATE VIEW vector_value AS
SELECT v.id, v.result, v.dataset, v.fit, v.fit_days, v.kind, v.name, v.stride, v.start, n.i AS step, v.start + n.i AS position,
  CASE
    WHEN v.width = 4 AND (bits.value >> 23) & 0xff < 0xff THEN
      iif(bits.value >> 31, -1, 1) * ((bits.value & 0x7fffff) + iif(bits.value & 0x7f800000, 0x800000, 0))
      * (SELECT value FROM power_of_two WHERE exponent = max((bits.value >> 23) & 0xff, 1) - 150)
    WHEN v.width = 8 AND (bits.value >> 52) & 0x7ff < 0x7ff THEN
      iif(bits.value < 0, -1, 1) * ((bits.value & 0xfffffffffffff) + iif((bits.value >> 52) & 0x7ff, 1 << 52, 0))
      * (SELECT value FROM power_of_two WHERE exponent = max((bits.value >> 52) & 0x7ff, 1) - 1075)
  END AS value -- null unless finite
FROM vector v
CROSS JOIN counter n ON n.i < coalesce((SELECT length(data) FROM shared_blob WHERE id = v.shared_data), length(v.data)) / v.width
CROSS JOIN json_each('["' || hex(iif(v.shared_data IS NULL, substr(v.data, n.i * v.width + 1, v.width),
  (SELECT substr(data, n.i * v.width + 1, v.width) FROM shared_blob WHERE id = v.shared_data))) || '"]') digits
CROSS JOIN json_each((
  SELECT sum(instr('123456789ABCDEF', substr(digits.value, d.i + 1, 1)) << 4 * (d.i + 1 - 2 * (d.i % 2)))
  FROM counter d WHERE d.i < 2 * v.width)) bits;

-- The members that have a result. One is superseded if its version also has a run
-- of a newer algorithm with the same data set, model and params; or has since
-- planned those with other dependencies; or has since given its model another program.
CREATE VIEW finished_member AS
SELECT m.version, m.dataset, m.run, r.id AS result,
  EXISTS (SELECT 1 FROM result newer CROSS JOIN member n ON (n.version, n.dataset, n.run) = (m.version, m.dataset, newer.run)
    WHERE newer.algorithm > 1 AND newer.algorithm > r.algorithm
      AND (newer.dataset, newer.model, newer.params) = (r.dataset, r.model, r.params))
  OR r.dependencies IS NOT NULL AND (
    EXISTS (SELECT 1 FROM current_dependency c
      WHERE (c.version, c.dataset, c.model, c.params) = (m.version, r.dataset, r.model, r.params)
        AND c.dependencies != r.dependencies)
    OR json_extract(r.dependencies, '$.program') IS NOT (SELECT program FROM version_program
      WHERE version = m.version AND model = r.model ORDER BY position DESC LIMIT 1)) AS is_superseded
FROM member m JOIN result r ON r.run = m.run;

-- The public views. Dates are YYYY-MM-DD, and fit is a fit's last training date.

-- One row per experiment, data set and run, in each experiment's current version.
CREATE VIEW runs AS
SELECT r.run, e.name AS experiment, v.task, m.dataset, r.model, r.seed, r.params, r.status, d.target
FROM experiment e
JOIN version v ON v.experiment = e.id AND v.number = e.current
JOIN finished_member m ON m.version = v.id AND NOT m.is_superseded
JOIN result r ON r.id = m.result
JOIN dataset d ON d.id = r.dataset;

CREATE VIEW metrics AS
SELECT r.run, s.value AS split, m.value AS metric,
  CASE 5 * s.key + m.key
    WHEN 0 THEN train_rmse WHEN 1 THEN train_mae WHEN 2 THEN train_mape WHEN 3 THEN train_mse
    WHEN 4 THEN train_hit_rate
    WHEN 5 THEN validation_rmse WHEN 6 THEN validation_mae WHEN 7 THEN validation_mape WHEN 8 THEN validation_mse
    WHEN 9 THEN validation_hit_rate
    WHEN 10 THEN test_rmse WHEN 11 THEN test_mae WHEN 12 THEN test_mape WHEN 13 THEN test_mse
    ELSE test_hit_rate
  END AS value
FROM result r
CROSS JOIN json_each('["train", "validation", "test"]') s
  ON CASE s.key WHEN 0 THEN train_rmse WHEN 1 THEN validation_rmse ELSE test_rmse END IS NOT NULL
CROSS JOIN json_each('["rmse", "mae", "mape", "mse", "hit_rate"]') m
  ON m.key < 4 OR CASE s.key WHEN 0 THEN train_hit_rate WHEN 1 THEN validation_hit_rate ELSE test_hit_rate END IS NOT NULL;

-- net is main, classifier, factors, segment1, segment2, ...; epoch counts from 1.
-- holdout_loss is null without early stopping.
CREATE VIEW losses AS
SELECT r.run, date(v.fit * 86400, 'unixepoch') AS fit, v.name AS net, v.position + 1 AS epoch, v.value AS loss,
  (SELECT h.value FROM vector_value h
   WHERE h.result = r.id AND h.kind = 'holdout_loss' AND h.fit = v.fit
     AND h.name = v.name AND h.start = v.start AND h.step = v.step) AS holdout_loss
FROM result r CROSS JOIN vector_value v ON v.result = r.id AND v.kind = 'loss';

-- The last fit's features on every date or, in a walk-forward factor run, each
-- date's from the fit that served it; factor counts from 1.
CREATE VIEW features AS
SELECT r.run, date(86400 * substr(d.days, 7 * (v.position / v.stride % 128) + 1, 7), 'unixepoch') AS date,
  v.position % v.stride + 1 AS factor, v.value
FROM result r
CROSS JOIN dataset s ON s.id = r.dataset
CROSS JOIN vector_value v ON v.result = r.id AND v.kind = 'feature'
CROSS JOIN calendar_chunk d ON d.calendar = s.calendar AND d.number = v.position / v.stride / 128
WHERE v.value IS NOT NULL;

-- The data set's declared inputs at each origin, before scaling.
CREATE VIEW inputs AS
SELECT r.run, date(86400 * substr(d.days, 7 * (v.position % 128) + 1, 7), 'unixepoch') AS date, v.name, v.value
FROM result r
CROSS JOIN dataset s ON s.id = r.dataset AND s.target IS NOT NULL
CROSS JOIN vector_value v ON v.dataset = r.dataset AND v.kind = 'input'
CROSS JOIN origin_range g ON g.dataset = s.id AND g.horizon = json_extract(r.params, '$.horizon')
  AND g.last_origin = (SELECT min(last_origin) FROM origin_range
    WHERE dataset = s.id AND horizon = json_extract(r.params, '$.horizon') AND last_origin >= v.position)
  AND g.first_origin <= v.position
CROSS JOIN calendar_chunk d ON d.calendar = s.calendar AND d.number = v.position / 128;

-- segment counts from 1, and is null for a model without segments.
CREATE VIEW forecasts AS
SELECT r.run, v.name AS split,
  date(86400 * coalesce((SELECT substr(data, 7 * v.step + 1, 7) FROM shared_blob WHERE id = v.fit_days), v.fit), 'unixepoch') AS fit,
  date(86400 * substr(o.days, 7 * (v.position % 128) + 1, 7), 'unixepoch') AS origin,
  date(86400 * substr(d.days, 7 * ((v.position + g.row_offset) % 128) + 1, 7), 'unixepoch') AS date,
  (SELECT a.value FROM vector_value a
   WHERE a.dataset = s.id AND a.kind = 'observation' AND a.name = s.target
     AND a.start = (v.position + g.row_offset) / 4096 * 4096 AND a.step = (v.position + g.row_offset) % 4096) AS actual,
  v.value AS forecast,
  (SELECT CAST(p.value AS INTEGER) FROM vector_value p
   WHERE p.result = r.id AND p.kind = 'segment' AND p.fit = v.fit
     AND p.name = v.name AND p.start = v.start AND p.step = v.step) AS segment
FROM result r
CROSS JOIN dataset s ON s.id = r.dataset
CROSS JOIN vector_value v ON v.result = r.id AND v.kind = 'forecast'
CROSS JOIN origin_range g ON g.dataset = s.id AND g.horizon = json_extract(r.params, '$.horizon')
  AND g.last_origin = (SELECT min(last_origin) FROM origin_range
    WHERE dataset = s.id AND horizon = json_extract(r.params, '$.horizon') AND last_origin >= v.position)
  AND g.first_origin <= v.position
CROSS JOIN calendar_chunk o ON o.calendar = s.calendar AND o.number = v.position / 128
CROSS JOIN calendar_chunk d ON d.calendar = s.calendar AND d.number = (v.position + g.row_offset) / 128
WHERE v.value IS NOT NULL;

-- k and p belong to the break that ends the segment.
CREATE VIEW segments AS
SELECT r.run, date(s.fit * 86400, 'unixepoch') AS fit, s.number AS segment,
  date(s.first * 86400, 'unixepoch') AS first, date(s.last * 86400, 'unixepoch') AS last, s.k, s.p
FROM result r CROSS JOIN segment s ON s.result = r.id;

-- The data of each experiment's current version. A value that several targets'
-- data sets hold is listed once.
CREATE VIEW observations AS
SELECT DISTINCT c.experiment, c.dataset, date(86400 * substr(d.days, 7 * (v.position % 128) + 1, 7), 'unixepoch') AS date,
  c.series, v.value
FROM (
  SELECT e.name AS experiment, u.name AS dataset, o.name AS series, s.calendar, min(o.id) AS vector
  FROM experiment e
  CROSS JOIN version ON version.experiment = e.id AND version.number = e.current
  CROSS JOIN version_dataset u ON u.version = version.id
  CROSS JOIN dataset s ON s.id = u.dataset
  CROSS JOIN vector o ON o.dataset = s.id AND o.kind = 'observation'
  GROUP BY e.name, u.name, o.name, s.calendar, o.start, coalesce(o.shared_data, -o.id)) c
CROSS JOIN vector_value v ON v.id = c.vector
CROSS JOIN calendar_chunk d ON d.calendar = c.calendar AND d.number = v.position / 128
WHERE v.value IS NOT NULL;
