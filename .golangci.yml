version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, revive, rowserrcheck, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    errcheck:
      # Messages to a terminal have nowhere to report their own failure.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    # The layers of docs/architecture.md. Each rule denies all of tracker but what it allows; $ ends an exact path.
    depguard:
      rules:
        internal:
          list-mode: lax
          files: ["${base-path}/internal/**", "!$test"]
          allow:
            - example.com/tracker/internal
          deny:
            - {pkg: example.com/tracker, desc: it belongs to a later layer}
            - {pkg: database/sql, desc: all SQL is in store}
        trainers:
          list-mode: lax
          files: ["${base-path}/trainers/**", "!**/testkit/**", "!**/gen/**", "!$test"]
          allow:
            - example.com/tracker/internal
            - example.com/tracker/trainers
          deny:
            - {pkg: example.com/tracker, desc: it belongs to a later layer}
            - {pkg: database/sql, desc: all SQL is in store}
            - {pkg: os, desc: trainers use no files}
            - {pkg: time, desc: trainers use no clock}
        store:
          list-mode: lax
          files: ["${base-path}/store/**", "!$test"]
          allow:
            - example.com/tracker/internal
            - example.com/tracker/trainers
            - example.com/tracker/store
          deny:
            - {pkg: example.com/tracker, desc: it belongs to a later layer}
        input:
          list-mode: lax
          files: ["${base-path}/experiments/dataset/**", "${base-path}/experiments/workerpool/**", "!$test"]
          allow:
            - example.com/tracker/internal
            - example.com/tracker/trainers
            - example.com/tracker/store
            - example.com/tracker/experiments/dataset
            - example.com/tracker/experiments/workerpool
          deny:
            - {pkg: example.com/tracker, desc: it belongs to a later layer}
            - {pkg: database/sql, desc: all SQL is in store}
        model:
          list-mode: lax
          files: ["${base-path}/experiments/model/**", "${base-path}/experiments/config/**", "!$test"]
          allow:
            - example.com/tracker/internal
            - example.com/tracker/trainers
            - example.com/tracker/store
            - example.com/tracker/experiments/dataset
            - example.com/tracker/experiments/workerpool
            - example.com/tracker/experiments/model$
            - example.com/tracker/experiments/config
          deny:
            - {pkg: example.com/tracker, desc: it belongs to a later layer}
            - {pkg: database/sql, desc: all SQL is in store}
        backtest:
          list-mode: lax
          files: ["${base-path}/experiments/backtest/**", "!$test"]
          allow:
            - example.com/tracker/internal
            - example.com/tracker/trainers
            - example.com/tracker/store
            - example.com/tracker/experiments/dataset
            - example.com/tracker/experiments/workerpool
            - example.com/tracker/experiments/model$
            - example.com/tracker/experiments/config
            - example.com/tracker/experiments/backtest
          deny:
            - {pkg: example.com/tracker, desc: it belongs to a later layer}
            - {pkg: database/sql, desc: all SQL is in store}
        models:
          list-mode: lax
          files: ["${base-path}/experiments/models/**", "${base-path}/experiments/external/**", "!$test"]
          allow:
            - example.com/tracker/internal
            - example.com/tracker/trainers
            - example.com/tracker/store
            - example.com/tracker/experiments/dataset
            - example.com/tracker/experiments/workerpool
            - example.com/tracker/experiments/model$
            - example.com/tracker/experiments/config
            - example.com/tracker/experiments/backtest
            - example.com/tracker/experiments/models
            - example.com/tracker/experiments/external
          deny:
            - {pkg: example.com/tracker, desc: it belongs to a later layer}
            - {pkg: database/sql, desc: all SQL is in store}
        experiments:
          list-mode: lax
          files: ["${base-path}/experiments/*.go", "!$test"]
          allow:
            - example.com/tracker/internal
            - example.com/tracker/trainers
            - example.com/tracker/store
            - example.com/tracker/experiments/dataset
            - example.com/tracker/experiments/workerpool
            - example.com/tracker/experiments/model$
            - example.com/tracker/experiments/config
            - example.com/tracker/experiments/backtest
            - example.com/tracker/experiments/models
            - example.com/tracker/experiments/external
            - example.com/tracker/experiments$
          deny:
            - {pkg: example.com/tracker, desc: it belongs to a later layer}
            - {pkg: database/sql, desc: all SQL is in store}
        workflows:
          list-mode: lax
          files: ["${base-path}/experiments/**", "!$test"]
          allow:
            - example.com/tracker/internal
            - example.com/tracker/trainers
            - example.com/tracker/store
            - example.com/tracker/experiments
          deny:
            - {pkg: example.com/tracker, desc: it belongs to a later layer}
            - {pkg: database/sql, desc: all SQL is in store}
        analysis:
          list-mode: lax
          files: ["${base-path}/report/analysis/**", "${base-path}/report/significance/**", "!$test"]
          allow:
            - example.com/tracker/internal
            - example.com/tracker/trainers
            - example.com/tracker/store
            - example.com/tracker/report/analysis
            - example.com/tracker/report/significance
          deny:
            - {pkg: example.com/tracker, desc: it belongs to a later layer}
            - {pkg: database/sql, desc: all SQL is in store}
        report:
          list-mode: lax
          files: ["${base-path}/report/**", "!$test"]
          allow:
            - example.com/tracker/internal
            - example.com/tracker/trainers
            - example.com/tracker/store
            - example.com/tracker/report
          deny:
            - {pkg: example.com/tracker, desc: it belongs to a later layer}
            - {pkg: database/sql, desc: all SQL is in store}
        flags:
          list-mode: lax
          files: ["!${base-path}/cmd/**"]
          deny:
            - {pkg: github.com/urfave/cli, desc: only cmd names flags}
  exclusions:
    generated: strict
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
