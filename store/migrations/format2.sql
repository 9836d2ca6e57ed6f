-- Takes format 1 to format 2. No array is rewritten: each is valid in both.

DROP VIEW observations;
DROP VIEW segments;
DROP VIEW forecasts;
DROP VIEW inputs;
DROP VIEW features;
DROP VIEW losses;
DROP VIEW metrics;
DROP VIEW runs;
DROP VIEW current_member;
DROP VIEW vector_value;

CREATE TABLE calendar (
  id  INTEGER PRIMARY KEY,
  key TEXT NOT NULL UNIQUE
);
CREATE TABLE calendar_chunk (
  calendar INTEGER NOT NULL REFERENCES calendar ON DELETE CASCADE,
  number   INTEGER NOT NULL,
  days     BLOB NOT NULL,
  PRIMARY KEY (calendar, number)
) WITHOUT ROWID;
INSERT INTO calendar SELECT id, key FROM dataset;
INSERT INTO calendar_chunk SELECT dataset, row / 128, CAST(group_concat(format('%-7d', day), '' ORDER BY row) AS BLOB)
FROM dataset_date GROUP BY 1, 2;
DROP TABLE dataset_date;
ALTER TABLE dataset ADD COLUMN calendar INTEGER REFERENCES calendar;
ALTER TABLE dataset ADD COLUMN target TEXT;
UPDATE dataset SET calendar = id, target = json_extract(settings, '$.target');

CREATE TABLE origin_range (
  dataset      INTEGER NOT NULL REFERENCES dataset ON DELETE CASCADE,
  horizon      INTEGER NOT NULL,
  first_origin INTEGER NOT NULL,
  last_origin  INTEGER NOT NULL,
  row_offset   INTEGER NOT NULL,
  PRIMARY KEY (dataset, horizon, last_origin)
) WITHOUT ROWID;
INSERT INTO origin_range
SELECT dataset, horizon, min(origin), max(origin), row_offset FROM (
  SELECT dataset, horizon, origin, target - origin AS row_offset,
    origin - row_number() OVER (PARTITION BY dataset, horizon, target - origin ORDER BY origin) AS range_key
  FROM forecast_case)
GROUP BY dataset, horizon, row_offset, range_key;
DROP TABLE forecast_case;

ALTER TABLE member RENAME TO old_member;
ALTER TABLE version_dataset RENAME TO old_version_dataset;
CREATE TABLE version_dataset (
  version  INTEGER NOT NULL REFERENCES version ON DELETE CASCADE,
  name     TEXT NOT NULL,
  dataset  INTEGER NOT NULL REFERENCES dataset,
  source   TEXT NOT NULL,
  averaged INTEGER NOT NULL,
  unit     TEXT NOT NULL,
  position INTEGER NOT NULL,
  PRIMARY KEY (version, name, dataset)
) WITHOUT ROWID;
CREATE TABLE member (
  version INTEGER NOT NULL REFERENCES version ON DELETE CASCADE,
  dataset TEXT NOT NULL,
  run     TEXT NOT NULL,
  PRIMARY KEY (version, dataset, run)
) WITHOUT ROWID;
INSERT INTO version_dataset SELECT version, name, dataset, source, averaged, '', 0 FROM old_version_dataset;
INSERT INTO member SELECT version, dataset, run FROM old_member;
DROP TABLE old_member;
DROP TABLE old_version_dataset;

CREATE TABLE current_dependency (
  version      INTEGER NOT NULL REFERENCES version ON DELETE CASCADE,
  dataset      INTEGER NOT NULL REFERENCES dataset ON DELETE CASCADE,
  model        TEXT NOT NULL,
  params       TEXT NOT NULL,
  dependencies TEXT NOT NULL,
  PRIMARY KEY (version, dataset, model, params)
) WITHOUT ROWID;
CREATE TABLE shared_blob (
  id     INTEGER PRIMARY KEY,
  digest BLOB NOT NULL UNIQUE,
  data   BLOB NOT NULL
);
CREATE TABLE program (
  key        TEXT PRIMARY KEY,
  definition TEXT NOT NULL,
  takes_seed INTEGER
);
CREATE TABLE program_file (
  program TEXT NOT NULL REFERENCES program ON DELETE CASCADE,
  name    TEXT NOT NULL,
  content BLOB NOT NULL,
  PRIMARY KEY (program, name)
);
CREATE TABLE version_program (
  version  INTEGER NOT NULL REFERENCES version ON DELETE CASCADE,
  model    TEXT NOT NULL,
  program  TEXT NOT NULL REFERENCES program,
  timeout  REAL NOT NULL,
  position INTEGER NOT NULL,
  PRIMARY KEY (version, model, program)
) WITHOUT ROWID;
ALTER TABLE vector ADD COLUMN shared_data INTEGER REFERENCES shared_blob;
ALTER TABLE vector ADD COLUMN fit_days INTEGER REFERENCES shared_blob;
DROP INDEX vector_of_dataset;
CREATE INDEX result_of_revised_algorithm ON result (dataset, model, params, algorithm) WHERE algorithm > 1;
CREATE INDEX vector_of_dataset ON vector (dataset, kind, name, start) WHERE dataset IS NOT NULL;
CREATE INDEX vector_of_shared_data ON vector (shared_data) WHERE shared_data IS NOT NULL;
CREATE INDEX vector_of_fit_days ON vector (fit_days) WHERE fit_days IS NOT NULL;

-- Format 1 stored no traits, so they are derived from the models that it could hold.
ALTER TABLE result ADD COLUMN traits TEXT NOT NULL DEFAULT '{}';
ALTER TABLE result ADD COLUMN dependencies TEXT;
UPDATE result SET traits = CASE
  WHEN algorithm = 0 THEN json_object('label', model)
  WHEN model = 'random_walk' THEN json_object('label', model, 'role', 'no_change')
  WHEN model = 'ar' THEN json_object('label', model, 'role', 'baseline')
  WHEN model = 'pca' THEN json_object('label', model, 'role', 'linear_factors', 'factor_count', params ->> 'bottleneck')
  WHEN model IN ('ae', 'residual_ae') THEN json_object('label', model, 'factor_count', params ->> 'bottleneck',
    'seeded_features', json(iif(model = 'ae', 'true', 'false')), 'exact_features', json('true'), 'exact_outputs', json('true'))
  WHEN model = 'nelson_siegel' THEN json_object('label', model, 'factor_count', iif(params ->> 'decay' = 'fit', 4, 3), 'beta_count', 3)
  WHEN model = 'svensson' THEN json_object('label', model, 'factor_count', iif(params ->> 'decay' = 'fit', 6, 4), 'beta_count', 4)
  ELSE json_object(
    'label', coalesce((params ->> 'classifier') || '_nn', model) || coalesce('+' || nullif(params ->> 'factors', 'none'), ''),
    'exact_features', json(iif(seed IS NULL, 'false', 'true')),
    'exact_outputs', json(iif(model IN ('hybrid', 'pure_nn'), 'true', 'false')))
END;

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

CREATE VIEW losses AS
SELECT r.run, date(v.fit * 86400, 'unixepoch') AS fit, v.name AS net, v.position + 1 AS epoch, v.value AS loss,
  (SELECT h.value FROM vector_value h
   WHERE h.result = r.id AND h.kind = 'holdout_loss' AND h.fit = v.fit
     AND h.name = v.name AND h.start = v.start AND h.step = v.step) AS holdout_loss
FROM result r CROSS JOIN vector_value v ON v.result = r.id AND v.kind = 'loss';

CREATE VIEW features AS
SELECT r.run, date(86400 * substr(d.days, 7 * (v.position / v.stride % 128) + 1, 7), 'unixepoch') AS date,
  v.position % v.stride + 1 AS factor, v.value
FROM result r
CROSS JOIN dataset s ON s.id = r.dataset
CROSS JOIN vector_value v ON v.result = r.id AND v.kind = 'feature'
CROSS JOIN calendar_chunk d ON d.calendar = s.calendar AND d.number = v.position / v.stride / 128
WHERE v.value IS NOT NULL;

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

CREATE VIEW segments AS
SELECT r.run, date(s.fit * 86400, 'unixepoch') AS fit, s.number AS segment,
  date(s.first * 86400, 'unixepoch') AS first, date(s.last * 86400, 'unixepoch') AS last, s.k, s.p
FROM result r CROSS JOIN segment s ON s.result = r.id;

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
