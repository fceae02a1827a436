version: "2"

linters:
  default: standard
  enable: [depguard, revive, unconvert, nolintlint, copyloopvar]
  settings:
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-return
        - name: error-naming
        - name: indent-error-flow
        - name: receiver-naming
        - name: unreachable-code
        - name: var-naming
          arguments: [[], [], [{skipPackageNameChecks: true}]]
    depguard:
      rules:
        commands:
          files: ["$all", "!${base-path}/cmd/**"]
          deny:
            - {pkg: github.com/gosql/gosql/cmd, desc: &layers "a folder imports only from the rows below its own; see docs/architecture.md"}
        ml:
          files: ["${base-path}/ml/**", "!$test"]
          deny:
            - {pkg: github.com/gosql/gosql/graph, desc: *layers}
        graph:
          files: ["${base-path}/graph/**", "!$test"]
          deny:
            - {pkg: github.com/gosql/gosql/ml, desc: *layers}
        sql:
          files: ["${base-path}/sql/**", "!$test"]
          deny:
            - {pkg: github.com/gosql/gosql/ml, desc: *layers}
            - {pkg: github.com/gosql/gosql/graph, desc: *layers}
        exec:
          files: ["${base-path}/exec/**", "!$test"]
          deny:
            - {pkg: github.com/gosql/gosql/ml, desc: *layers}
            - {pkg: github.com/gosql/gosql/graph, desc: *layers}
            - {pkg: github.com/gosql/gosql/sql, desc: *layers}
        physical:
          files: ["${base-path}/physical/**", "!$test"]
          deny:
            - {pkg: github.com/gosql/gosql/ml, desc: *layers}
            - {pkg: github.com/gosql/gosql/graph, desc: *layers}
            - {pkg: github.com/gosql/gosql/sql, desc: *layers}
            - {pkg: github.com/gosql/gosql/exec, desc: *layers}
        catalyst:
          files: ["${base-path}/catalyst/**", "!$test"]
          deny:
            - {pkg: github.com/gosql/gosql/ml, desc: *layers}
            - {pkg: github.com/gosql/gosql/graph, desc: *layers}
            - {pkg: github.com/gosql/gosql/sql, desc: *layers}
            - {pkg: github.com/gosql/gosql/exec, desc: *layers}
            - {pkg: github.com/gosql/gosql/physical, desc: *layers}
            - {pkg: github.com/gosql/gosql/sources, desc: *layers}
            - {pkg: github.com/gosql/gosql/rdd, desc: *layers}
        sources:
          files: ["${base-path}/sources/**", "!$test"]
          deny:
            - {pkg: github.com/gosql/gosql/ml, desc: *layers}
            - {pkg: github.com/gosql/gosql/graph, desc: *layers}
            - {pkg: github.com/gosql/gosql/sql, desc: *layers}
            - {pkg: github.com/gosql/gosql/exec, desc: *layers}
            - {pkg: github.com/gosql/gosql/physical, desc: *layers}
            - {pkg: github.com/gosql/gosql/catalyst, desc: *layers}
            - {pkg: github.com/gosql/gosql/rdd, desc: *layers}
        rdd:
          files: ["${base-path}/rdd/**", "!$test"]
          deny:
            - {pkg: github.com/gosql/gosql/ml, desc: *layers}
            - {pkg: github.com/gosql/gosql/graph, desc: *layers}
            - {pkg: github.com/gosql/gosql/sql, desc: *layers}
            - {pkg: github.com/gosql/gosql/exec, desc: *layers}
            - {pkg: github.com/gosql/gosql/physical, desc: *layers}
            - {pkg: github.com/gosql/gosql/catalyst, desc: *layers}
            - {pkg: github.com/gosql/gosql/sources, desc: *layers}
        columnar:
          files: ["${base-path}/columnar/**", "!$test"]
          deny:
            - {pkg: github.com/gosql/gosql/ml, desc: *layers}
            - {pkg: github.com/gosql/gosql/graph, desc: *layers}
            - {pkg: github.com/gosql/gosql/sql, desc: *layers}
            - {pkg: github.com/gosql/gosql/exec, desc: *layers}
            - {pkg: github.com/gosql/gosql/physical, desc: *layers}
            - {pkg: github.com/gosql/gosql/catalyst, desc: *layers}
            - {pkg: github.com/gosql/gosql/sources, desc: *layers}
            - {pkg: github.com/gosql/gosql/rdd, desc: *layers}
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/gosql/gosql/ml, desc: *layers}
            - {pkg: github.com/gosql/gosql/graph, desc: *layers}
            - {pkg: github.com/gosql/gosql/sql, desc: *layers}
            - {pkg: github.com/gosql/gosql/exec, desc: *layers}
            - {pkg: github.com/gosql/gosql/physical, desc: *layers}
            - {pkg: github.com/gosql/gosql/catalyst, desc: *layers}
            - {pkg: github.com/gosql/gosql/sources, desc: *layers}
            - {pkg: github.com/gosql/gosql/rdd, desc: *layers}
            - {pkg: github.com/gosql/gosql/columnar, desc: *layers}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
