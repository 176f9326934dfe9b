version: "2"
linters:
  enable: [bodyclose, errorlint, lll, misspell, nolintlint, revive, unconvert, unparam, wastedassign]
  settings:
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      ignore-rules: [cancelled, creater, mosquitto] # Creater is upstream's spelling, and mosquitto is an image.
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    paths: [static/node_modules]
    rules:
      # These errors are shown to learners, as whole sentences.
      - path: ^(lessons|web)/
        text: error-strings|ST1005
      # Clusters still serve Endpoints, so the simulator does too.
      - linters: [staticcheck]
        text: "SA1019: .*v1.Endpoint"
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [oplab]
