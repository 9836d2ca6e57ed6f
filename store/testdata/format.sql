-- A digest of every public view, in integers so that any SQLite prints it alike.
SELECT 'runs', count(*), sum(status = 'diverged') + 100 * sum(status = 'failed') FROM runs
UNION ALL SELECT 'metrics', count(*), sum(CAST(value * 1e6 AS INTEGER)) FROM metrics
UNION ALL SELECT 'losses', count(*), sum(CAST(min(loss, 1e3) * epoch * 1e6 AS INTEGER)) FROM losses
UNION ALL SELECT 'features', count(*), sum(CAST(value * factor * 1e6 AS INTEGER)) FROM features
UNION ALL SELECT 'inputs', count(*), sum(CAST(value * 1e6 AS INTEGER)) FROM inputs
UNION ALL SELECT 'forecasts', count(segment), sum(CAST((forecast - actual) * 1e6 AS INTEGER)) FROM forecasts
UNION ALL SELECT 'segments', count(*), sum(CAST(k AS INTEGER) + unixepoch(last)) FROM segments
UNION ALL SELECT 'observations', count(*), sum(CAST(value * 1e6 AS INTEGER) + unixepoch(date)) FROM observations
UNION ALL SELECT 'versions and configs', count(DISTINCT version), count(*) FROM config
UNION ALL SELECT 'planned runs and tags', count(*), (SELECT count(*) FROM tag) FROM member;
